"""What spaCy finds through entry points.

spaCy imports this module whenever any pipeline is created, so each function imports what it needs.
"""

from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib import import_module
from itertools import chain
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.util import registry
from thinc.api import Model

_CLASSIFIER_DEFAULTS = {
    "model": {
        "@architectures": "headfinal.Classifier.v1",
        "width": 64,
        "word_depth": 2,
        "bunsetsu_depth": 2,
        "hidden_width": 64,
        "word_dropout": 0.2,
    },
    "weights": "bundled",
    "grammar": None,
    "hard_wrapped": False,
    "scorer": {"@scorers": "headfinal.Scorer.v1"},
}


@Language.factory(
    "headfinal_parser",
    assigns=["token.head", "token.dep", "token.pos", "token.is_sent_start", "doc.sents"],
    default_config={
        **_CLASSIFIER_DEFAULTS,
        "rules": None,
        "probabilities": False,
        "three_candidates": False,
        "beam_width": 0,
        "learn_rate_scale": 1.0,
    },
    default_score_weights={
        "ud_las": 1.0,
        "ud_uas": 0.0,
        "bunsetsu_f": 0.0,
        "bunsetsu_attachment": 0.0,
        "pos_acc": 0.0,
        "sents_f": 0.0,
    },
)
def make_parser(
    nlp: Language,
    name: str,
    model: Model,
    weights: str | None,
    grammar: str | None,
    rules: str | None,
    hard_wrapped: bool,
    probabilities: bool,
    three_candidates: bool,
    beam_width: int,
    learn_rate_scale: float,
    scorer: Callable | None,
) -> Any:
    from .pipeline.parser import HeadFinalParser
    from .pipeline.settings import Settings

    settings = Settings(
        weights,
        grammar,
        rules,
        hard_wrapped,
        probabilities,
        three_candidates,
        beam_width,
        learn_rate_scale,
    )
    return HeadFinalParser(nlp.vocab, model, name, settings, scorer)


@Language.factory(
    "headfinal_bunsetsu",
    assigns=["doc.spans", "token.is_sent_start", "doc.sents"],
    default_config=_CLASSIFIER_DEFAULTS,
    default_score_weights={"bunsetsu_f": 1.0},
)
def make_grouper(
    nlp: Language,
    name: str,
    model: Model,
    weights: str | None,
    grammar: str | None,
    hard_wrapped: bool,
    scorer: Callable | None,
) -> Any:
    from .pipeline.grouper import BunsetsuGrouper
    from .pipeline.settings import Settings

    settings = Settings(weights, grammar, hard_wrapped=hard_wrapped)
    return BunsetsuGrouper(nlp.vocab, model, name, settings, scorer)


@Language.factory(
    "headfinal_candidates",
    requires=["doc.spans"],
    assigns=["span._.head_candidates"],
    default_config={"grammar": None, "hard_wrapped": False},
)
def make_candidate_generator(
    nlp: Language, name: str, grammar: str | None, hard_wrapped: bool
) -> Any:
    from .pipeline.candidates import CandidateGenerator
    from .pipeline.settings import Settings

    return CandidateGenerator(name, Settings(grammar=grammar, hard_wrapped=hard_wrapped))


@Language.factory(
    "headfinal_tagger",
    assigns=["token.tag"],
    default_config={"over_sudachi": False},
    default_score_weights={"tag_acc": 1.0},
)
def make_tagger(nlp: Language, name: str, over_sudachi: bool) -> Any:
    from .pipeline.pointwise_tagger import PointwiseTagger

    return PointwiseTagger(name, over_sudachi=over_sudachi)


@Language.factory(
    "headfinal_mst_parser",
    assigns=["token.head", "token.dep"],
    default_config={"rightward": False},
    default_score_weights={"dep_uas": 1.0},
)
def make_mst_parser(nlp: Language, name: str, rightward: bool) -> Any:
    from .pipeline.mst_parser import SpanningTreeParser

    return SpanningTreeParser(name, rightward=rightward)


@Language.factory("headfinal_ginza", requires=["token.head", "token.dep", "token.pos"])
def make_ginza_bridge(nlp: Language, name: str) -> Any:
    from .formats.ginza import write_ginza_data

    return write_ginza_data


@registry.architectures("headfinal.Classifier.v1")
def make_classifier(
    width: int,
    word_depth: int,
    bunsetsu_depth: int,
    hidden_width: int,
    word_dropout: float,
    tok2vec: Model | None = None,
    arc_scorer: Model | None = None,
) -> Model:
    from .models.classifier import Classifier

    return Classifier(
        width=width,
        word_depth=word_depth,
        bunsetsu_depth=bunsetsu_depth,
        hidden_width=hidden_width,
        word_dropout=word_dropout,
        tok2vec=tok2vec,
        arc_scorer=arc_scorer,
    )


@registry.architectures("headfinal.Ensemble.v1")
def make_ensemble(*members: Model) -> Model:
    from .models.ensemble import Ensemble

    return Ensemble(*members)


@registry.architectures("headfinal.TripletQuadruplet.v1")
def make_published_network(content_words: bool = True, commas: bool = True) -> Model:
    from .models.published import TripletQuadruplet

    return TripletQuadruplet(content_words=content_words, commas=commas)


@registry.architectures("headfinal.LogisticRegression.v1")
def make_logistic_regression() -> Model:
    from .models.published import LogisticRegression

    return LogisticRegression()


@registry.tokenizers("headfinal.Tokenizer.v1")
def make_tokenizer(hard_wrapped: bool = False) -> Callable[[Language], Any]:
    from .pipeline.tokenizer import HeadFinalTokenizer

    return lambda nlp: HeadFinalTokenizer(nlp.vocab, hard_wrapped=hard_wrapped)


@registry.scorers("headfinal.Scorer.v1")
def make_scorer() -> Callable[..., dict[str, Any]]:
    from .evaluate.scores import score_examples

    return score_examples


@registry.augmenters("headfinal.EverydayText.v1")
def make_augmenter(variants: int = 1, seed: int = 0) -> Any:
    from .pipeline.augment import EverydayText

    return EverydayText(variants, seed)


@registry.readers("headfinal.Mixture.v1")
def make_mixture(
    *corpora: Callable[[Language], Iterable[Any]],
) -> Callable[[Language], Iterable[Any]]:
    return lambda nlp: chain.from_iterable(corpus(nlp) for corpus in corpora)


@registry.callbacks("headfinal.Batching.v1")
def make_batching() -> Callable[[Language], Language]:
    from .pipeline.language import enable_batching

    return enable_batching


@registry.callbacks("headfinal.EconomiseEncoder.v1")
def make_economiser(frozen_layers: int = 0) -> Callable[..., None]:
    from .models.encoders import economise

    return lambda nlp, progress: economise(nlp, frozen_layers)


def _call(module: str, function: str, *arguments: Any) -> Any:
    return _imported(module, function)(*arguments)


@cache
def _imported(module: str, function: str) -> Any:
    return getattr(import_module(f"{__package__}.pipeline.{module}"), function)


for _holder, _name, _function in (
    (Doc, "bunsetsu", "get_bunsetsu"),
    (Span, "bunsetsu", "get_bunsetsu"),
    (Token, "bunsetsu", "get_token_bunsetsu"),
    (Span, "head_word", "get_head_word"),
    (Span, "form_word", "get_form_word"),
    (Span, "head_bunsetsu", "get_head_bunsetsu"),
):
    _holder.set_extension(_name, getter=partial(_call, "bunsetsu", _function), force=True)
for _holder, _name in ((Span, "head_candidates"), (Token, "fixed_head")):
    _getter, _setter = (partial(_call, "given", f"{verb}_{_name}") for verb in ("get", "set"))
    _holder.set_extension(_name, getter=_getter, setter=_setter, force=True)
for _name in ("starts_bunsetsu", "head_probability", "overruled_rule"):
    Token.set_extension(_name, default=None, force=True)
