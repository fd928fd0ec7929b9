"""Fitting the network to one domain, and cross-validating the fit for the gate."""

from collections.abc import Sequence

import numpy as np
import torch

from pliant.models.embeddings import Encoder, Weights, unit
from pliant.models.release.offline_gate import DomainEvidence
from pliant.models.responses.histories import UNLABELLED, Histories, build_histories, embed_texts
from pliant.models.responses.network import (
    ReplyClassifier,
    encode_histories,
    encode_replies,
    utterance_part,
)
from pliant.models.responses.selector import FittedNetwork, Selector
from pliant.models.responses.transcripts import Library, Transcript
from pliant.models.training.optimizer import Checkpointer, as_tensors
from pliant.models.training.responses.meta_learning import (
    DomainData,
    TrainingConfig,
    fit_classifier,
    meta_train,
    to_torch,
)

_MIN_DIALOGUES_TO_TUNE = 4
_STEPS_PER_DIALOGUE = 2
_MAX_STEPS = 120
# The deferral model is frozen: on the training dialogues it would learn that nothing goes wrong.
_TUNING = TrainingConfig((0, 0, 5), 0.0015, frozen_prefixes=("switch",))
_FOLDS = 2
_OPENING_SHARE = 0.6
_EXAMPLE_WEIGHT = 0.5  # against 1 for a reply's own text
_MAX_RAISES = 6
_FAQ_SHARPNESS = 8.0  # the utterance is only a part of the state, so its cosines are too flat


def embed_domain(
    library: Library, transcripts: Sequence[Transcript], encoder: Encoder
) -> DomainData:
    texts = [exchange.said for transcript in transcripts for exchange in transcript]
    turns = build_histories(transcripts, list(library), embed_texts(texts, encoder))
    return DomainData(embed_texts(list(library.values()), encoder), turns)


def adapt(weights: Weights, domain: DomainData, seed: int = 0) -> FittedNetwork:
    return (
        adapt_to_faq(weights, domain) if is_faq(domain) else adapt_to_flows(weights, domain, seed)
    )


def is_faq(domain: DomainData) -> bool:
    """Whether most of the taught replies have opened a dialogue, as holds if none is taught."""
    turns, absent = domain.turns, len(domain.replies)
    taught = set(turns.labels.tolist()) - {UNLABELLED, absent}
    opening = taught.intersection(turns.labels[turns.previous == absent].tolist())
    return len(opening) >= _OPENING_SHARE * len(taught)


def adapt_to_faq(
    weights: Weights, domain: DomainData, corrected: Sequence[int] = ()
) -> FittedNetwork:
    """Make each reply the mean of its own text and its examples, whatever was said before.

    The network has learned what a turn does in a service's dialogue, and little of its topic.
    The examples of the `corrected` dialogues get more weight until they are answered rightly.
    """
    fitted, turns = adapt_classifier(weights, domain), domain.turns
    is_example = (turns.labels == np.arange(len(domain.replies))[:, None]).astype(np.float32)
    texts = np.vstack([domain.replies, turns.utterances])
    texts[:, -1] = 0  # the question mark, which would make every reply with an example closer
    replies, questions = np.split(unit(texts), [len(is_example)])
    # What all questions share would draw them to the replies that happen to have examples.
    centred = questions - questions.sum(axis=0) / (len(questions) + 1)
    shares, is_corrected = _EXAMPLE_WEIGHT * is_example, np.isin(turns.dialogue, corrected)
    for _ in range(_MAX_RAISES + 1):
        means = unit(replies + shares @ centred)
        is_wrong = (questions @ means.T).argmax(axis=1) != turns.labels
        shares[:, is_corrected & is_wrong] *= 2
    directions = np.zeros_like(fitted.classifier.directions)
    utterance_part(directions, means.shape[1])[:] = _FAQ_SHARPNESS * means
    classifier = ReplyClassifier(directions, np.zeros(len(means), np.float32), is_example.sum(1))
    return fitted._replace(classifier=classifier)


def adapt_to_flows(weights: Weights, domain: DomainData, seed: int = 0) -> FittedNetwork:
    """Fine-tune the network on episodes from this domain, and then fit the domain's classifier."""
    dialogues = len(np.unique(domain.turns.dialogue[domain.turns.labels != UNLABELLED]))
    if dialogues >= _MIN_DIALOGUES_TO_TUNE:
        steps = min(_MAX_STEPS, _STEPS_PER_DIALOGUE * dialogues)
        weights = meta_train(weights, [domain], steps, Checkpointer(), seed, _TUNING)
    return adapt_classifier(weights, domain)


def adapt_classifier(weights: Weights, domain: DomainData) -> FittedNetwork:
    """Run only the inner loop."""
    tensors, turns = as_tensors(weights), to_torch(domain.turns)
    replies = torch.tensor(domain.replies)
    states = encode_histories(tensors, turns, replies, torch)
    fitted = fit_classifier(tensors, encode_replies(tensors, replies, torch), states, turns.labels)
    classifier = ReplyClassifier(*(tensor.numpy() for tensor in fitted))
    return FittedNetwork(weights, domain.replies, classifier)


def cross_validate(
    weights: Weights, domain: DomainData, live: Selector, live_turns: Histories, fresh: list[int]
) -> DomainEvidence:
    """Score the `fresh` dialogues with the live selector, and with fits that have not seen them.

    `live_turns` has the domain's turns as embedded by the live selector's encoder.
    """
    asked = before = gained = lost = 0
    dialogues = np.unique(domain.turns.dialogue)
    for held_out in (fresh[fold::_FOLDS] for fold in range(min(_FOLDS, len(fresh)))):
        rest = domain._replace(turns=domain.turns.select(np.setdiff1d(dialogues, held_out)))
        was_right = _is_right(live.fit, live_turns.select(held_out))
        is_right = _is_right(adapt(weights, rest), domain.turns.select(held_out))
        asked, before = asked + len(is_right), before + int(was_right.sum())
        gained += int((is_right & ~was_right).sum())
        lost += int((was_right & ~is_right).sum())
    return DomainEvidence(asked, before, gained, lost)


def _is_right(fit: FittedNetwork, turns: Histories) -> np.typing.NDArray[np.bool]:
    is_right = fit.predict(turns).probabilities.argmax(-1) == turns.labels
    return np.asarray(is_right[turns.labels != UNLABELLED])
