import pytest

_ON_KAFKA = pytest.param("on_kafka", marks=[pytest.mark.kafka, pytest.mark.exhaustive])

kafka_if_exhaustive = pytest.mark.parametrize("either", ["system", _ON_KAFKA], indirect=True)
"""For a slow test with the fixture `either`. CI then runs it only on the embedded log."""
