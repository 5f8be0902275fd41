"""From a chunk of input to output bytes, which are cheap to send between processes."""

import argparse
import gc
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from ..files import InputError
from ..garbage import collection_paused
from .common import load_pipeline
from .inputs import Text

if TYPE_CHECKING:
    from spacy.tokens import Doc

    from ..formats.pieces import Writer
    from ..formats.view import View
    from ..pipeline.front import Front
    from ..pipeline.tokens import Tokens

_WITH_PROBABILITIES = ("cabocha", "jsonl", "parquet", "csv")
# The Vocab is cleared of new words this often.
_CHARACTERS_IN_ZONE = 1_000_000

# A text's number in its View, a character offset, and the rule that gave way there.
type Overruled = list[tuple[int, int, str]]


class Output(NamedTuple):
    start: str
    write: Writer
    end: str = ""


@contextmanager
def _loading() -> Iterator[None]:
    """Keeps the garbage collector away from all that is loaded, which stays until the end."""
    with collection_paused():
        yield
        gc.freeze()


@_loading()
def choose_output(name: str, columns: list[str] | None) -> Output:
    from ..formats import cabocha, conllu, jsonl, picture, spreadsheet, tree
    from ..formats.sentences import by_record

    table = spreadsheet.CsvWriter(columns)
    return {
        "tree": Output("", by_record(tree.write_tree)),
        "conllu": Output("", conllu.write_conllu),
        "cabocha": Output("", cabocha.write_cabocha),
        "jsonl": Output("", jsonl.write_jsonl),
        "parquet": Output("", jsonl.write_jsonl),  # which Arrow then reads
        "csv": Output(table.header(), by_record(table.write)),
        "html": Output(picture.PAGE_START, by_record(picture.write_html), picture.PAGE_END),
    }[name]


class Result(NamedTuple):
    output: bytes
    size: int  # of the input, roughly, in bytes
    warnings: list[InputError]
    error: InputError | None


class Worker:
    @_loading()
    def __init__(self, arguments: argparse.Namespace, columns: list[str] | None) -> None:
        from ..pipeline.settings import configure

        self.arguments = arguments
        self.write = choose_output(arguments.format, columns).write
        self.nlp = load_pipeline(arguments)
        wanted = {
            "hard_wrapped": arguments.hard_wrapped,
            "probabilities": arguments.format in _WITH_PROBABILITIES,
        }
        configure(self.nlp, **{name: True for name, value in wanted.items() if value})
        self._zone, self._room_in_zone = ExitStack(), 0

    def __call__(self, chunk: list[Text]) -> Iterator[Result]:
        """A part at a time, as far as the first text that is refused."""
        error = None
        for number, text in enumerate(chunk):
            if cause := self.refusal(text.text):
                chunk, error = chunk[:number], InputError(text.path, text.line, cause)
                break
        texts = iter(chunk)
        for view, overruled in self._parse(chunk):
            yield self._result(list(islice(texts, len(view.texts))), view, overruled)
        if error:
            yield Result(b"", 0, [], error)

    def _result(self, texts: list[Text], view: View, overruled: Overruled) -> Result:
        from ..formats.view import Record

        size = sum(len(text.text.encode(self.arguments.encoding, "replace")) + 1 for text in texts)
        warnings = [
            InputError(
                texts[number].path,
                texts[number].line,
                f"the rule '{rule}' gave way at character {offset}: no tree obeys it",
            )
            for number, offset, rule in overruled
        ]
        records = [Record(text.name, text.fields) for text in texts]
        return Result(self.write(records, view), size, warnings, None)

    def refusal(self, text: str) -> str | None:
        if len(text) > self.nlp.max_length:
            return f"longer than {self.nlp.max_length:,} characters; add line breaks"
        return None

    def _parse(self, chunk: list[Text]) -> Iterator[tuple[View, Overruled]]:
        """Without Docs, which cost as much as the parse, unless something needs them."""
        from thinc.api import get_current_ops

        from ..pipeline.batch import in_batches
        from ..pipeline.front import front_of
        from ..pipeline.language import CHARACTERS_TO_PARSE

        front, enough = front_of(self.nlp), CHARACTERS_TO_PARSE[get_current_ops().device_type]
        if chunk and front and front.is_alone and all(text.words is None for text in chunk):
            tokenizer: Any = self.nlp.tokenizer
            for tokens in tokenizer.cut(text.text for text in chunk).parts(enough):
                yield self._parse_tokens(tokens, front)
        else:
            parts = in_batches(chunk, len(chunk), enough, lambda text: len(text.text))
            yield from map(self._parse_docs, parts)

    def _parse_tokens(self, tokens: Tokens, front: Front) -> tuple[View, Overruled]:
        from ..formats.view import View

        tokens, trees, kinds = front.parse(
            tokens, are_sentences=self.arguments.one_sentence_per_line
        )
        overruled = []
        for token, rule in trees.overruled.items():
            number = int(tokens.doc_bounds.searchsorted(token, "right")) - 1
            overruled.append((number, tokens.starts[token] - tokens.texts.bounds[number], rule))
        return View.of_tokens(tokens, trees, kinds, front.parser.vocab.strings), overruled

    def _parse_docs(self, chunk: list[Text]) -> tuple[View, Overruled]:
        from ..formats.view import View
        from ..pipeline.notes import read_overruled

        self._renew_zone(sum(len(text.text) for text in chunk))
        docs = list(self.nlp.pipe(self._inputs(chunk)))
        if not docs[0].has_annotation("DEP"):
            raise ValueError(f"the pipeline {self.arguments.model} has no parser")
        overruled = [
            (number, *note)
            for number, doc in enumerate(docs)
            for note in read_overruled(doc).items()
        ]
        return View.of_docs(docs), overruled

    def _renew_zone(self, characters: int) -> None:
        """Another plugin's component may hold on to strings, so it gets no memory zone."""
        factories = self.nlp.pipe_factories.values()
        if self._room_in_zone <= 0 and all(name.startswith("headfinal_") for name in factories):
            self._zone.close()
            self._zone.enter_context(self.nlp.memory_zone())
            self._room_in_zone = _CHARACTERS_IN_ZONE
        self._room_in_zone -= characters

    def _inputs(self, chunk: list[Text]) -> Iterator[Doc | str]:
        from spacy.tokens import Doc

        from ..pipeline.given import make_one_sentence

        for text in chunk:
            if text.words is not None:
                yield make_one_sentence(Doc(self.nlp.vocab, words=text.words, spaces=text.spaces))
            elif self.arguments.one_sentence_per_line:
                yield make_one_sentence(self.nlp.make_doc(text.text))
            else:
                yield text.text  # which `pipe` tokenizes in batches
