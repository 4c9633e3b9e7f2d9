from .catalogue import draw as draw
from .catalogue import export as export
from .catalogue import titles as titles
from .class_set import worksheets as worksheets
from .plotted import numbers as numbers
from .saving import save as save
from .saving import style as style
from .saving import worksheet as worksheet
