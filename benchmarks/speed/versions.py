"""Measures what versions cost in the folder, with 1,000 relations and with expiry on.

The controller, the log and the expiry are real. The fits are not: each result is random bytes of a
real classifier's size, so that 10,000 versions take minutes.
"""

import random
import time
from contextlib import closing
from pathlib import Path

from benchmarks.speed.growth import run_worker, with_relations
from benchmarks.speed.usage import folder_bytes
from benchmarks.targets import Target, at_most
from pliant import Settings
from pliant.adapters.operations.worker import make_worker
from pliant.models.registry.manifest import digest
from pliant.streams.client import annotation
from pliant.streams.client.model_store import ARTIFACTS, VERSIONS, fetch_artifacts
from pliant.streams.controller.jobs import ClassifiersJob
from pliant.streams.embedded.log import SqliteLog
from pliant.streams.embedded.runtime import expire_records
from pliant.streams.events.internal import ClassifiersFitted, FittedClassifier
from pliant.streams.log.interface import read_until
from pliant.streams.log.topics import LEARNING
from pliant.streams.runtime.training_runner import submit
from pliant.streams.runtime.version_expiry import InUse, expire_versions
from pliant.streams.runtime.worker import Mode, Worker

_RELATIONS = 1000
_KEPT = 100
_VERSIONS_PER_SECOND = 25  # steady, since the last seconds' records are kept however many they are
_UNEXPIRED = 50
_RETENTION_DAYS = 0.0002  # 17 s, so that the labels behind the versions expire too


def publish_version(worker: Worker, number: int, classifier_bytes: int) -> None:
    """Label one question, and answer the job that follows with a made-up classifier."""
    question = annotation.taught_episode(f"who looks after Ana {number % 50}", "Ana", "Ana")
    annotation.relabel(worker.log, [(*question, f"relation {number % 50 + number // 50 % 2}")])
    while worker.catch_up([LEARNING], 0):
        pass
    assert worker.controller
    job = worker.controller.job()
    assert isinstance(job.work, ClassifiersJob)
    assert job.manifest.base
    blob = random.Random(number).randbytes(classifier_bytes)
    fits = {
        task: FittedClassifier(request, job.samples[task].changes, digest(blob), None)
        for task, request in job.work.request_ids.items()
    }
    submit(worker.log, [blob], ClassifiersFitted(job.manifest.base, job.manifest.base, fits))
    while worker.catch_up([LEARNING], 0):
        pass


def measure(scratch: Path, count: int) -> list[Target]:
    """Compare the folder's largest size in the last third of the versions with the second's."""
    with_relations(folder := scratch / "versions", _RELATIONS)
    run_worker(folder)
    settings = Settings(encoder="ngram", retention_days=_RETENTION_DAYS)
    with closing(make_worker(str(folder), settings, Mode(until_idle=True))) as worker:
        log, sizes = worker.log, []
        assert isinstance(log, SqliteLog)
        worker.own([LEARNING])
        while worker.catch_up([LEARNING], 0):
            pass
        assert worker.controller
        versions = worker.controller.state.versions
        real = next(iter(versions.manifest.classifiers.values()))
        size, first = len(fetch_artifacts(log, {real})[real]), versions.next_number
        publish_version(worker, 0, size)  # which stores the whole manifest once
        before, started = log.ends([ARTIFACTS, VERSIONS]), time.monotonic()
        for number in range(1, count + 1):
            time.sleep(max(0, started + number / _VERSIONS_PER_SECOND - time.monotonic()))
            publish_version(worker, number, size)
            if number == _UNEXPIRED:
                written = sum(len(r.value) for r in read_until(log, before, log.ends(before)))
                print(f"A version: {written / number:,.0f} bytes, {size:,} of them its classifier")
            if number % _KEPT == 0:
                in_use = InUse(
                    worker.controller.state.artifacts(), log.ends([ARTIFACTS])[ARTIFACTS]
                )
                expire_versions(log, _KEPT, in_use)
                expire_records(worker, log)
                sizes.append(folder_bytes(folder) / 2**20)
        if versions.next_number - first < count:
            raise RuntimeError("some labels brought no version")
    third = len(sizes) // 3
    second_third, last = max(sizes[third:-third]), max(sizes[-third:])
    print(f"The folder over {count:,} versions: {second_third:.1f} → {last:.1f} MB", flush=True)
    growth = 100 * (last / second_third - 1)
    return [at_most(f"{count:,} versions that expire: % growth of the folder", growth, 5)]
