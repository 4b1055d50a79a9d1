"""What a process reports at /metrics."""

from prometheus_client.parser import text_string_to_metric_families


def samples(process):
    families = text_string_to_metric_families(process.api.get("/metrics").raise_for_status().text)
    return [sample for family in families for sample in family.samples]


def total(found, name, **labels):
    """The sum over the samples with this name and these labels."""
    return sum(s.value for s in found if s.name == name and labels.items() <= s.labels.items())
