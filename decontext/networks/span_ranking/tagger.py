"""Penn Treebank tags from the encoder's word vectors."""

from torch import nn

from decontext.networks.layers import projection

# The order is part of the weights' format.
TAGS = (
    *"CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH".split(),
    *"VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB ADD AFX GW HYPH NFP . , : `` '' -LRB- -RRB- $".split(),
)


def tag_head(size: int, dropout: float) -> nn.Module:
    """Maps [B, W, H] to scores [B, W, tags]."""
    return nn.Sequential(projection(size, 256, dropout), nn.Linear(256, len(TAGS)))
