"""What the language-neutral code may know about a word. Each kind is one bit."""

BLANK = 1 << 0  # whitespace or invisible characters
LINE_BREAK = 1 << 1
PARAGRAPH_BREAK = 1 << 2
PUNCTUATION = 1 << 3  # any mark or symbol that is not read as a word
COMMA = 1 << 4
STOP = 1 << 5  # a full stop
PERIOD = 1 << 6  # a full stop that also abbreviates and numbers
EXCLAMATION = 1 << 7  # ends a sentence more often than not
EMOJI = 1 << 8  # emoji and emoticons
OPENER = 1 << 9
CLOSER = 1 << 10
ROUND = 1 << 11  # a bracket that holds an aside
BULLET = 1 << 12
DASH = 1 << 13  # a bullet only when a space follows
NUMBER = 1 << 14
LATIN = 1 << 15  # ends in an ASCII letter or digit
FUNCTION = 1 << 16  # a particle or an auxiliary
CASE = 1 << 17  # a particle that needs a noun before it
TOPIC = 1 << 18
PREDICATE = 1 << 19
UNTAGGED = 1 << 20  # lacks the tag or inflection that the features need
SPACED = 1 << 21  # a space follows; set for each occurrence, not for the word type
WHITESPACE = 1 << 22  # a blank that spaCy counts as space
STEM = 1 << 23  # an adjective's stem, which can open a compound
SUFFIX = 1 << 24
BRACKET_SHIFT = 25  # the bits from here up tell which brackets pair with each other
