"""Exact checks of the theory of in-context temporal-difference learning.

>>> import ictd
>>> task = ictd.Task(gamma="1/2", transitions=[[1]], rewards=[1])
>>> ictd.neu("td", task, depth=2, arith="exact").neu
Fraction(97, 32)

Each command of the program is a function here, and `claim` states a claim of your own in NumPy.
"""

from ._case import Batch, Case, Forward, Prompt
from ._claim import Claim, Finding, assume, at_most, claim, equal
from ._equilibrium import EquilibriaResult, Equilibrium, equilibrium
from ._limit import LimitResult, limit
from ._prove import *
from ._display import Figure, Table
from ._errors import (
    Error,
    InexactError,
    InputError,
    InputWarning,
    InternalError,
    LimitError,
    RangeError,
    UndecidedError,
)
from ._exact import array, eye, maximum, solve, zeros
from ._frameworks import Prompts
from ._network import Network
from ._model import Block, Head, Model
from ._monitor import configure
from ._native import VERSION, Number
from ._neu import NeuResult, NeuRow, neu
from ._params import Params, construct
from ._reports import AssumptionsResult, CheckResult, Dropped, Replay, Report, Witness
from ._search import check, check_assumptions, claims, replay, search
from ._specs import spec
from ._task import Solution, Task, save_tasks, tasks
from ._training import Inspection, Seed, TrainResult, inspect, plot_context, plot_landscape, train
from ._values import Estimate, Interval

__version__ = VERSION

__all__ = [
    "AssumptionsResult",
    "Batch",
    "Block",
    "Case",
    "CheckResult",
    "Claim",
    "Dropped",
    "EquilibriaResult",
    "Equilibrium",
    "Error",
    "Estimate",
    "Figure",
    "Finding",
    "Forward",
    "Head",
    "InexactError",
    "InputError",
    "InputWarning",
    "Inspection",
    "InternalError",
    "Interval",
    "LimitError",
    "LimitResult",
    "Model",
    "Network",
    "NeuResult",
    "NeuRow",
    "Number",
    "Params",
    "Prompt",
    "Prompts",
    "RangeError",
    "Replay",
    "Report",
    "Seed",
    "Solution",
    "Table",
    "Task",
    "TrainResult",
    "UndecidedError",
    "Witness",
    "array",
    "assume",
    "at_most",
    "check",
    "check_assumptions",
    "claim",
    "claims",
    "configure",
    "construct",
    "equal",
    "equilibrium",
    "eye",
    "inspect",
    "limit",
    "maximum",
    "neu",
    "plot_context",
    "plot_landscape",
    "replay",
    "save_tasks",
    "search",
    "solve",
    "spec",
    "tasks",
    "train",
    "zeros",
]
