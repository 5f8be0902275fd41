"""JSON Lines: one object for each input text."""

import json

from .view import Record, SentenceView

RESULT_FIELD = "sentences"
# Valid inside a JSON string, but many readers split lines at them.
_LINE_ENDS = {0x85: "\\u0085", 0x2028: "\\u2028", 0x2029: "\\u2029"}


def write_jsonl(record: Record, sentences: list[SentenceView]) -> str:
    fields = record.fields or {"text": sentences[0].text if sentences else record.doc.text}
    line = json.dumps(
        {**fields, RESULT_FIELD: [_sentence(s) for s in sentences]}, ensure_ascii=False
    )
    for code, escaped in _LINE_ENDS.items():
        line = line.replace(chr(code), escaped)
    return line + "\n"


def _sentence(sentence: SentenceView) -> dict[str, object]:
    words = [
        {
            "text": word.text,
            "start": start,
            "end": end,
            "lemma": word.lemma,
            "pos": pos,
            "tag": word.tag,
            "inflection": word.inflection,
            "reading": word.reading,
            "head": None if head == number else head,
            "dep": dep,
        }
        for number, (word, start, end, pos, head, dep) in enumerate(
            zip(
                sentence.words,
                sentence.starts,
                sentence.ends,
                sentence.pos,
                sentence.heads,
                sentence.deps,
            )
        )
    ]
    bunsetsu = [
        {
            "text": sentence.text_of(start, end),
            "words": [start, end],
            "head_word": head_word,
            "form_word": sentence.form_word(head_word, end),
            "head": None if head == number else head,
            "dep": sentence.deps[head_word],
            "probability": sentence.probabilities[number],
        }
        for number, (start, end, head_word, head) in enumerate(sentence.bunsetsu)
    ]
    return {
        "start": sentence.starts[0],
        "end": sentence.ends[-1],
        "words": words,
        "bunsetsu": bunsetsu,
    }
