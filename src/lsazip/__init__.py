"""Text compression and sequential prediction.

Names load on first use, so that importing the package costs nothing and
compressing never waits for numpy.
"""

TYPE_CHECKING = False  # importing typing takes long enough for a Ctrl-C to land in it

__version__ = "0.3.0"

_HOMES = {
    "paper.reproduce": "reproduce",
    "simulation.scaling_law": "predicted_regret",
    "simulation.simulation": "Simulation",
    "simulation.targets": "draw_prior",
    "scoring.compare": "Comparison compare",
    "scoring.measure": "Measurement measure",
    "estimation.held_out": "HeldOut",
    "estimation.smoothing": "Smoothed smooth",
    "archive.files": "LsazipFile open",
    "archive.decompressor": "Decompressor",
    "archive.reading": "decompress",
    "archive.writing": "Compressor FLUSH_BLOCK FLUSH_FRAME compress",
    "integrations.dask_bag": "read_text",
    "integrations.register": "register",
    "dictionaries.dictionary": "Dictionary",
    "errors": "DamagedError InputError LimitError LsazipError MissingExtraError NewerVersionError",
    "estimation.estimates": "Estimate estimate",
    "predictors.predictor": "Predictor State",
    "predictors.coding": "decode encode",
    "predictors.factory": "predictor",
    "predictors.rule": "Rule",
    "predictors.codelengths": "Meter codelength surprisal",
    "models.ngram": "LanguageModel",
    "loading": "load",
    "filtering.in_python": "filter",
    "models.ngram_building": "interpolate train",
    "profile": "Profile",
    "text.corpora": "Corpus",
    "text.tokens": "Tokens tokenize",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
_DISPLAY = "lsazip.report.notebook"  # what draws results, which know it only by this name

if TYPE_CHECKING:
    from lsazip.archive.decompressor import Decompressor as Decompressor
    from lsazip.archive.files import LsazipFile as LsazipFile
    from lsazip.archive.files import open as open
    from lsazip.archive.reading import decompress as decompress
    from lsazip.archive.writing import FLUSH_BLOCK as FLUSH_BLOCK
    from lsazip.archive.writing import FLUSH_FRAME as FLUSH_FRAME
    from lsazip.archive.writing import Compressor as Compressor
    from lsazip.archive.writing import compress as compress
    from lsazip.dictionaries.dictionary import Dictionary as Dictionary
    from lsazip.errors import DamagedError as DamagedError
    from lsazip.errors import InputError as InputError
    from lsazip.errors import LimitError as LimitError
    from lsazip.errors import LsazipError as LsazipError
    from lsazip.errors import MissingExtraError as MissingExtraError
    from lsazip.errors import NewerVersionError as NewerVersionError
    from lsazip.estimation.estimates import Estimate as Estimate
    from lsazip.estimation.estimates import estimate as estimate
    from lsazip.estimation.held_out import HeldOut as HeldOut
    from lsazip.estimation.smoothing import Smoothed as Smoothed
    from lsazip.estimation.smoothing import smooth as smooth
    from lsazip.filtering.in_python import filter as filter
    from lsazip.integrations.dask_bag import read_text as read_text
    from lsazip.integrations.register import register as register
    from lsazip.loading import load as load
    from lsazip.models.ngram import LanguageModel as LanguageModel
    from lsazip.models.ngram_building import interpolate as interpolate
    from lsazip.models.ngram_building import train as train
    from lsazip.paper.reproduce import reproduce as reproduce
    from lsazip.predictors.codelengths import Meter as Meter
    from lsazip.predictors.codelengths import codelength as codelength
    from lsazip.predictors.codelengths import surprisal as surprisal
    from lsazip.predictors.coding import decode as decode
    from lsazip.predictors.coding import encode as encode
    from lsazip.predictors.factory import predictor as predictor
    from lsazip.predictors.predictor import Predictor as Predictor
    from lsazip.predictors.predictor import State as State
    from lsazip.predictors.rule import Rule as Rule
    from lsazip.profile import Profile as Profile
    from lsazip.scoring.compare import Comparison as Comparison
    from lsazip.scoring.compare import compare as compare
    from lsazip.scoring.measure import Measurement as Measurement
    from lsazip.scoring.measure import measure as measure
    from lsazip.simulation.scaling_law import predicted_regret as predicted_regret
    from lsazip.simulation.simulation import Simulation as Simulation
    from lsazip.simulation.targets import draw_prior as draw_prior
    from lsazip.text.corpora import Corpus as Corpus
    from lsazip.text.tokens import Tokens as Tokens
    from lsazip.text.tokens import tokenize as tokenize
else:
    __all__ = sorted(_HOME_OF)

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _HOME_OF:
            raise AttributeError(f"module 'lsazip' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"lsazip.{_HOME_OF[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__
