"""An adaptation of the parser, with extra weights for each wording that staff have corrected.

One label moves the shared rows too little to change a reply, and rows that are pushed further
spoil other questions. A patch applies to one wording only, so it can be as strong as it must be.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Self

import numpy as np
import safetensors.numpy

from pliant.models.embeddings import Vectors
from pliant.models.nlu.adaptation import Adaptation, action_names
from pliant.models.nlu.annotation import Annotated
from pliant.models.serialization import dump_tensors, load_tensors

Patch = Mapping[str, Vectors]
"""What is added to the first features of some actions' rows, by the actions' names."""

_DESCRIPTION = "the parser's adaptation"


def wording_of(question: Annotated) -> str:
    """Return a hash of a question's words, with its names, numbers and dates masked."""
    said = [token.folded if token.is_word else "" for token in question.tokens]
    for operand in question.sure_operands:
        said[operand.first : operand.last + 1] = [""] * (operand.last + 1 - operand.first)
    for operand in question.sure_operands:
        said[operand.first] = "_"
    text = " ".join(filter(None, said))
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


@dataclass(frozen=True, eq=False)
class CorrectedAdaptation(Adaptation):
    patches: Mapping[str, Patch] = field(default_factory=dict)
    """By `wording_of`."""
    patched_only: frozenset[int] = frozenset()
    """The hashes of the corrections that the rows are not fitted to, since that did harm."""

    @classmethod
    def of(
        cls, plain: Adaptation, patches: Mapping[str, Patch], patched_only: frozenset[int]
    ) -> Self:
        parts = {part.name: getattr(plain, part.name) for part in fields(Adaptation)}
        return cls(**parts, patches=patches, patched_only=patched_only)

    def weights_for(self, question: Annotated) -> Vectors:
        weights = super().weights_for(question)
        if self.patches and (patch := self.patches.get(wording_of(question))):
            for action, name in action_names(question).items():
                if name in patch:
                    weights[: len(patch[name]), action] += patch[name]
        return weights

    def to_bytes(self) -> bytes:
        """Return the bytes of a plain adaptation, with more tensors that it would ignore."""
        if not (self.patches or self.patched_only):
            return super().to_bytes()
        plain = super().to_bytes()
        stored, (_, header) = safetensors.numpy.load(plain), load_tensors(plain, _DESCRIPTION)
        names = {wording: sorted(patch) for wording, patch in self.patches.items()}
        for wording, patch in self.patches.items():
            rows = np.stack([patch[name] for name in names[wording]])
            stored[f"patch {wording}"] = rows.astype(np.float16)
        return dump_tensors(stored, **header, patches=names, patched_only=sorted(self.patched_only))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        tensors, header = load_tensors(data, _DESCRIPTION)
        patches = {
            wording: dict(zip(names, tensors[f"patch {wording}"], strict=True))
            for wording, names in header.get("patches", {}).items()
        }
        patched_only = frozenset(header.get("patched_only", ()))
        return cls.of(Adaptation.from_bytes(data), patches, patched_only)
