"""The trainer's work for a domain of stock replies."""

from functools import cache

from pliant.models.embeddings import CachingEncoder
from pliant.models.registry.bundle import ModelBundle, ModelProvider
from pliant.models.registry.manifest import digest
from pliant.models.responses.selector import Selector
from pliant.models.training.responses.few_shot import (
    adapt,
    adapt_to_faq,
    cross_validate,
    embed_domain,
    is_faq,
)
from pliant.streams.controller.jobs import DomainJob
from pliant.streams.events.internal import DomainFitted


def fit_domain(
    job: DomainJob, live: ModelBundle, provider: ModelProvider
) -> tuple[list[bytes], DomainFitted]:
    """Fit the domain's selector. Return it serialised, and the result with the gate's evidence.

    A fit after a library change or a user's removal has to go live, so it skips the gate. It uses
    only the dialogues that have already passed the gate, and newer ones get their own job later.
    Staff's corrections of a list of FAQs skip it too: they are too few to show a gain out of fold.
    """
    if not job.library:
        return [], DomainFitted(job.task, job.request_id, job.sample.learned)
    network, current = provider.reply_network(), live.domains.get(job.task)
    skips_gate = current is not None and (job.has_removed_data or current.library != job.library)
    sample = job.sample.as_learned() if skips_gate else job.sample
    transcripts = [example.transcript for example in sample.examples]
    encoder_named = cache(lambda name: CachingEncoder(provider.encoder(name)))
    encoder = encoder_named(network.encoder)
    domain, evidence = embed_domain(job.library, transcripts, encoder), None
    fresh = [n for n, item in enumerate(sample.examples) if item.number >= sample.learned]
    corrected = [n for n, item in enumerate(sample.examples) if item.is_correction]
    corrected = corrected if is_faq(domain) else []
    if current and not skips_gate and not (fresh and set(fresh) <= set(corrected)):
        for_live = embed_domain(current.library, transcripts, encoder_named(current.encoder.name))
        evidence = cross_validate(network.weights, domain, current, for_live.turns, fresh)
    fit = (
        adapt_to_faq(network.weights, domain, corrected)
        if corrected
        else adapt(network.weights, domain)
    )
    stored = Selector(encoder, job.library, fit).to_bytes()
    Selector.from_bytes(stored, encoder_named)  # raises if a bot could not load it
    result = DomainFitted(job.task, job.request_id, sample.changes, digest(stored), evidence)
    return [stored], result
