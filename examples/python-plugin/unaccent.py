import unicodedata

from lidkit_plugin import Batch, Preprocessor


class Unaccent(Preprocessor):
    """takes the accents off Latin letters"""

    ignores_context = True

    def preprocess(self, batch: Batch) -> list[str]:
        accents = dict.fromkeys(range(0x300, 0x370))
        return [unicodedata.normalize("NFD", text).translate(accents) for text in batch.texts]
