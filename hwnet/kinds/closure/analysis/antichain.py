"""The dendritic antichain neuron (Caro-Contreras and Mendez-Vazquez, CLA 2013, Algorithm 1)."""

from hwnet.base import bits


class AntichainNeuron:
    """Fires exactly when its input is a subset of no pattern that it has learned.

    >>> neuron = AntichainNeuron(3)
    >>> neuron.learn(0b011)
    >>> neuron.fires(0b001), neuron.fires(0b101)
    (False, True)
    """

    def __init__(self, width: int) -> None:
        self.width = width
        self.dendrites: list[int] = []

    def learn(self, pattern: int) -> None:
        """Grow a dendrite that is wired to the zeros of the pattern."""
        self.dendrites.append(bits.full_mask(self.width) & ~pattern)

    def fires(self, pattern: int) -> bool:
        """A dendrite is the OR of its inputs, and the neuron the AND of its dendrites."""
        return all(dendrite & pattern for dendrite in self.dendrites)
