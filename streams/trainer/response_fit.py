"""The trainer's work for a domain of stock replies."""

from functools import cache

from pliant.models.embeddings import CachingEncoder
from pliant.models.registry.bundle import ModelBundle, ModelProvider
from pliant.models.registry.manifest import digest
from pliant.models.responses.selector import Selector
from pliant.models.training.responses.few_shot import adapt, cross_validate, domain_of
from pliant.streams.controller.jobs import DomainJob
from pliant.streams.events.internal import DomainFitted


def fit_domain(
    job: DomainJob, live: ModelBundle, provider: ModelProvider
) -> tuple[list[bytes], DomainFitted]:
    """A changed library, or a user's removal, has to go live and so skips the gate.

    Fresh dialogues must not slip through with it. They get a job of their own afterwards.
    """
    if not job.library:
        return [], DomainFitted(job.task, job.request_id, job.sample.learned)
    network, before = provider.reply_network(), live.domains.get(job.task)
    is_forced = before is not None and (job.has_removed_data or before.library != job.library)
    sample = job.sample.as_learned() if is_forced else job.sample
    transcripts = [each.transcript for each in sample.examples]
    encoder_named = cache(lambda name: CachingEncoder(provider.encoder(name)))
    encoder = encoder_named(network.encoder)
    domain, evidence = domain_of(job.library, transcripts, encoder), None
    if before and not is_forced:
        fresh = [n for n, each in enumerate(sample.examples) if each.number >= sample.learned]
        as_live = domain_of(before.library, transcripts, encoder_named(before.encoder.name))
        evidence = cross_validate(network.weights, domain, before, as_live.turns, fresh)
    stored = Selector(encoder, job.library, adapt(network.weights, domain)).to_bytes()
    Selector.from_bytes(stored, encoder_named)  # raises if it has diverged, as a bot would
    return [stored], DomainFitted(
        job.task, job.request_id, sample.changes, digest(stored), evidence
    )
