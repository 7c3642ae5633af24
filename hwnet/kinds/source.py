"""The sources that the file formats hold."""

from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.table import DecisionTable

Source = Context | Rules | Classifier | Logic | DecisionTable
