"""Classifiers as a kind of source."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from hwnet.base.description import Description
from hwnet.base.files import PathLike
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.formats.sllp import read_sllp, sllp_bytes
from hwnet.kinds.kind import Compilation, Kind, Options, Writer
from hwnet.kinds.reading import Reading

if TYPE_CHECKING:
    from hwnet.bundle.manifest import Manifest
    from hwnet.netlist.netlist import Netlist
    from hwnet.page.part import Part
    from hwnet.reasoning.subject import Subject
    from hwnet.verification.specification import Specification


class ClassifierKind(Kind[Classifier]):
    name, noun, source_type = "classifier", "a classifier", Classifier
    suffixes = (".sllp",)
    writers: Mapping[str, Writer[Classifier]] = {".sllp": sllp_bytes}
    extras = ("scores",)

    def read(self, path: PathLike, reading: Reading) -> Classifier:
        return read_sllp(path)

    def counts(self, source: Classifier) -> Mapping[str, int]:
        if source.readout:
            return {"features": len(source.features), "output_bits": source.readout.bits}
        return {"features": len(source.features), "classes": len(source.classes)}

    def compile(self, source: Classifier, options: Options) -> Compilation:
        from hwnet.kinds.classifier.frontend import classifier_network

        return Compilation(classifier_network(source, "scores" in options.extras))

    def facts(self, source: Classifier) -> Mapping[str, object]:
        readout, odds = source.readout, source.record.probabilities
        return {
            "classes": None if readout else list(source.classes),
            "value_scale": readout and readout.scale,
            "value_offset": readout and readout.offset,
            "bits": source.bits,
            "dendrites": source.dendrites,
            "synapses": source.synapses,
            "offsets": list(source.quantiser.offsets),
            "scales": list(source.quantiser.scales),
            "probabilities": odds
            and {
                "formula": "softmax(scores / temperature + offsets)",
                "temperature": odds.temperature,
                "offsets": list(odds.offsets),
            },
        }

    def specification(self, source: Classifier, extras: Sequence[str]) -> Specification:
        from hwnet.kinds.classifier.checks.specification import ClassifierSpecification

        return ClassifierSpecification(source, "scores" in extras)

    def subject(self, source: Classifier) -> Subject:
        from hwnet.kinds.classifier.subject import ClassifierSubject

        return ClassifierSubject(source)

    def describe(self, source: Classifier, manifest: Manifest) -> Description:
        from hwnet.kinds.classifier.description import description

        return description(source, "scores" in (manifest.extras or ()))

    def page(self, source: Classifier, netlist: Netlist, manifest: Manifest) -> Part:
        from hwnet.kinds.classifier.page import classifier_part

        return classifier_part(source, netlist)
