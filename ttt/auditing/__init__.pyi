from .examination import audit as audit
from .examination import audit_folder as audit_folder
from .report import Audit as Audit
