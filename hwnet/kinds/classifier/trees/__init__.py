"""Decision trees, forests and boosted trees of other libraries, as committees."""
