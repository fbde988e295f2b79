"""Exact checks of the theory of in-context temporal-difference learning.

>>> import ictd
>>> task = ictd.Task(gamma="1/2", transitions=[[1]], rewards=[1])
>>> ictd.neu("td", task, depth=2, arith="exact").neu
Fraction(97, 32)

Each command of the program is a function here, `theorem` states a theorem to prove, and `claim` states any
other claim of your own in NumPy.
"""

from ._case import Batch, Case, Forward, Prompt
from ._claim import Claim, Finding, assume, at_most, claim, equal
from ._display import Figure, Table
from ._equilibrium import EquilibriaResult, Equilibrium, equilibrium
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
from ._limit import LimitResult, limit
from ._model import Block, Head, Model
from ._monitor import configure
from ._native import VERSION, Number
from ._network import Network
from ._neu import NeuResult, NeuRow, neu
from ._params import Params, construct
from ._prove import (
    Counterexample,
    Explanation,
    Leftover,
    Mismatch,
    Proof,
    Runs,
    Symbol,
    Symbols,
    Theorem,
    explain,
    prove,
    theorem,
)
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
    "Counterexample",
    "Dropped",
    "EquilibriaResult",
    "Equilibrium",
    "Error",
    "Estimate",
    "Explanation",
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
    "Leftover",
    "LimitError",
    "LimitResult",
    "Mismatch",
    "Model",
    "Network",
    "NeuResult",
    "NeuRow",
    "Number",
    "Params",
    "Prompt",
    "Prompts",
    "Proof",
    "RangeError",
    "Replay",
    "Report",
    "Runs",
    "Seed",
    "Solution",
    "Symbol",
    "Symbols",
    "Table",
    "Task",
    "Theorem",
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
    "explain",
    "eye",
    "inspect",
    "limit",
    "maximum",
    "neu",
    "plot_context",
    "plot_landscape",
    "prove",
    "replay",
    "save_tasks",
    "search",
    "solve",
    "spec",
    "tasks",
    "theorem",
    "train",
    "zeros",
]
