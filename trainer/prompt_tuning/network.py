"""The trainable head of "Parameter-efficient Prompt Tuning of Vision Foundation Model With Adaptive
Focal Loss for Interpretable MCI Screening" (Khoramdel, Hoseyni and Nikoofard), section 4."""

import torch
from torch import Tensor, nn

from mcidesk.scoring.encoder import WIDTH
from trainer.prompt_tuning.options import Query

HEADS = 6
TASKS = 3
IMPAIRED, HEALTHY = 0, 1
"""The order of the two logits."""
OUTPUTS = ("probability", "weights", "attention", "uncalibrated")


class OneQueryAttention(nn.Module):
    """Multi-head attention for a single query, with the parameters of `nn.MultiheadAttention`.

    The key projection is folded into the query, and the value projection applied after pooling,
    so no token is ever projected: the same numbers for a sixtieth of the arithmetic.
    """

    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.out = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        for projection in (self.query, self.key, self.value):
            # PyTorch draws the three as one matrix, whose larger fan halves the variance.
            nn.init.xavier_uniform_(projection.weight, gain=0.5**0.5)
        for projection in (self.query, self.key, self.value, self.out):
            nn.init.zeros_(projection.bias)

    def forward(self, query: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """From (n, width) and (n, tokens, width): the summary, and the heads' mean attention."""
        by_head = (HEADS, WIDTH // HEADS, WIDTH)
        queries = self.query(query).unflatten(1, (HEADS, -1)) * (WIDTH // HEADS) ** -0.5
        folded = torch.einsum("nhd,hdw->nhw", queries, self.key.weight.view(by_head))
        # The key's bias adds the same to every token's score, which the softmax ignores.
        attention = (folded @ tokens.mT).softmax(dim=-1)
        values = torch.einsum("nhw,hdw->nhd", attention @ tokens, self.value.weight.view(by_head))
        return self.out(values.flatten(1) + self.value.bias), attention.mean(dim=1)


class Head(nn.Module):
    def __init__(self, query: Query = "task") -> None:
        super().__init__()
        prompts = {"task": TASKS, "shared": 1, "cls": 0}[query]
        self.prompts = nn.Parameter(0.02 * torch.randn(prompts, WIDTH)) if prompts else None
        self.fusion_query = nn.Parameter(0.02 * torch.randn(1, WIDTH))
        self.cross_attention, self.fusion = OneQueryAttention(), OneQueryAttention()
        self.prompt_norm, self.embedding_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.query_norm, self.fused_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.classifier = nn.Linear(WIDTH, 2)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From (people, 3, 1 + patches, width): logits, task weights, and attention to patches."""
        people = len(tokens)
        queries = (
            tokens[:, :, 0] if self.prompts is None else self.prompts.expand(people, TASKS, -1)
        )
        embeddings, attention = self.cross_attention(
            self.prompt_norm(queries.flatten(0, 1)), tokens.flatten(0, 1)[:, 1:]
        )
        fused, weights = self.fusion(
            self.query_norm(self.fusion_query).expand(people, -1),
            self.embedding_norm(embeddings).unflatten(0, (people, TASKS)),
        )
        logits = self.classifier(self.fused_norm(fused))
        return logits, weights, attention.unflatten(0, (people, TASKS))


class BundleGraph(nn.Module):
    """The head with the app's inputs and outputs, for one person."""

    def __init__(
        self,
        head: Head,
        side: int,
        encoder: nn.Module | None = None,
        scaling: tuple[float, float] = (1, 0),
    ) -> None:
        super().__init__()
        self.head, self.side, self.encoder = head, side, encoder
        self.slope, self.shift = scaling

    def forward(self, given: Tensor) -> tuple[Tensor, ...]:
        """Gives `OUTPUTS`."""
        tokens = given if self.encoder is None else self.encoder(given)
        logits, weights, attention = self.head(tokens[None])
        log_odds = logits[:, IMPAIRED] - logits[:, HEALTHY]
        return (
            (self.slope * log_odds + self.shift).sigmoid(),
            weights[0],
            attention.reshape(TASKS, self.side, self.side),
            log_odds.sigmoid(),
        )
