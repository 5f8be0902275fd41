"""The bunsetsu labels that UD Japanese and GiNZA give to each word."""

from .view import SentenceView

OTHER = ("I", "CONT")


def position_types(sentence: SentenceView) -> dict[int, tuple[str, str]]:
    """The B or I label and the position type of each word for which they are not OTHER."""
    labels = {}
    for number, (start, end, head_word, head) in enumerate(sentence.bunsetsu):
        labels[start] = "B", "CONT"
        labels[head_word] = (
            "B" if head_word == start else "I",
            "ROOT" if head == number else "SEM_HEAD",
        )
        if head_word + 1 < end and (function_words := sentence.function_words(head_word, end)):
            for word in function_words:
                labels[word] = "I", "FUNC"
            labels[function_words[-1]] = "I", "SYN_HEAD"
    return labels
