"""What training and storage need from any of our networks."""

import torch
from torch import nn

from decontext.networks.runtime.device import choose_device


class Network(nn.Module):
    """A module that knows its device, and which of its weights learn."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def move_to(self, device: str) -> None:
        self.to(choose_device(device))

    def tuned_weights(self) -> dict[str, torch.Tensor]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def frozen_weights(self) -> dict[str, torch.Tensor]:
        tuned = self.tuned_weights()
        return {name: weight for name, weight in self.state_dict().items() if name not in tuned}
