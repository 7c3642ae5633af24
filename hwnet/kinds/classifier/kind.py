"""Classifiers as a kind of source."""

from collections.abc import Mapping, Sequence

from hwnet.base.description import Description
from hwnet.base.files import PathLike
from hwnet.bundle.manifest import Manifest
from hwnet.kinds.classifier.checks.specification import ClassifierSpecification
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.description import description
from hwnet.kinds.classifier.formats.sllp import read_sllp, sllp_bytes
from hwnet.kinds.classifier.frontend import classifier_network
from hwnet.kinds.classifier.page import classifier_part
from hwnet.kinds.classifier.subject import ClassifierSubject
from hwnet.kinds.kind import Compilation, Kind, Options
from hwnet.netlist.netlist import Netlist
from hwnet.page.part import Part
from hwnet.reasoning.subject import Subject
from hwnet.verification.specification import Specification


class ClassifierKind(Kind):
    name, noun, source_type = "classifier", "a classifier", Classifier
    extras = ("scores",)

    def compile(self, source: Classifier, options: Options) -> Compilation:
        return Compilation(classifier_network(source, "scores" in options.extras))

    def facts(self, source: Classifier) -> Mapping[str, object]:
        return {
            "classes": list(source.classes),
            "bits": source.bits,
            "dendrites": source.dendrites,
            "synapses": source.synapses,
            "offsets": list(source.quantiser.offsets),
            "scales": list(source.quantiser.scales),
        }

    def specification(self, source: Classifier, extras: Sequence[str]) -> Specification:
        return ClassifierSpecification(source, "scores" in extras)

    def stored(self, source: Classifier) -> tuple[str, bytes]:
        return ".sllp", sllp_bytes(source)

    def read(self, path: PathLike, encoding: str = "utf-8") -> Classifier:
        return read_sllp(path)

    def subject(self, source: Classifier) -> Subject:
        return ClassifierSubject(source)

    def describe(self, source: Classifier, manifest: Manifest) -> Description:
        return description(source, "scores" in (manifest.extras or ()))

    def page(self, source: Classifier, netlist: Netlist, manifest: Manifest) -> Part:
        return classifier_part(source, netlist)
