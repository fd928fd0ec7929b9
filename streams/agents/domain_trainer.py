"""The trainer's work for a domain of stock replies."""

from functools import cache

from pliant.models.policy.encoding import RememberingEncoder
from pliant.models.policy.manifest import digest
from pliant.models.policy.policy import Catalogue, Policy
from pliant.models.replies.adaptation import adapt, cross_validate, domain_of
from pliant.models.replies.selector import Selector
from pliant.streams.agents.jobs import DomainJob
from pliant.streams.entries import DomainFitted


def fit_domain(
    job: DomainJob, live: Policy, catalogue: Catalogue
) -> tuple[list[bytes], DomainFitted]:
    """A changed library, or a user's removal, has to go live and so skips the gate.

    Fresh dialogues must not slip through with it. They get a job of their own afterwards.
    """
    if not job.library:
        return [], DomainFitted(job.task, job.ticket, job.sample.learned)
    network, before = catalogue.reply_network(), live.domains.get(job.task)
    is_forced = before is not None and (job.is_tainted or before.library != job.library)
    sample = job.sample.as_learned() if is_forced else job.sample
    transcripts = [each.transcript for each in sample.examples]
    encoder_named = cache(lambda name: RememberingEncoder(catalogue.encoder(name)))
    encoder = encoder_named(network.encoder)
    domain, evidence = domain_of(job.library, transcripts, encoder), None
    if before and not is_forced:
        fresh = [n for n, each in enumerate(sample.examples) if each.number >= sample.learned]
        as_live = domain_of(before.library, transcripts, encoder_named(before.encoder.name))
        evidence = cross_validate(network.weights, domain, before, as_live.turns, fresh)
    stored = Selector(encoder, job.library, adapt(network.weights, domain)).to_bytes()
    Selector.from_bytes(stored, encoder_named)  # raises if it has diverged, as a bot would
    return [stored], DomainFitted(job.task, job.ticket, sample.changes, digest(stored), evidence)
