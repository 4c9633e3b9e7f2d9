from .audits import audit as audit
from .audits import audit_folder as audit_folder
from .report import Audit as Audit
