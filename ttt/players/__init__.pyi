from .built_in import BUILT_IN as BUILT_IN
from .built_in import depth_limited as depth_limited
from .built_in import fastest as fastest
from .built_in import highest_share as highest_share
from .built_in import noisy as noisy
from .built_in import perfect as perfect
from .built_in import random as random
from .built_in import win_or_block as win_or_block
