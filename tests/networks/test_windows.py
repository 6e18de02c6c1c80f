import pytest
from hypothesis import given
from hypothesis import strategies as st

from decontext.networks.encoders.huggingface import fetch_tokenizer
from decontext.networks.inputs.batch import group_by_size
from decontext.networks.inputs.windows import cut_segments, cut_windows, split_pieces
from decontext.networks.settings import EncoderSettings


@pytest.fixture(scope="module")
def tokenizer(tiny_encoder):
    return fetch_tokenizer(EncoderSettings(str(tiny_encoder)))[0]


WORDS = st.sampled_from(["pump", "It", ".", "\n\n", "z" * 39, "don't", "\x01", "泵"])


@given(words=st.lists(WORDS, max_size=150), size=st.integers(16, 80), share=st.floats(0, 0.5))
def test_each_word_is_owned_once_and_each_piece_is_read(tokenizer, words, size, share):
    text = split_pieces(" ".join(words), tokenizer)
    windows = cut_windows(text, size, int(size * share))
    assert [word for window in windows for word in range(window.own, window.end)] == list(range(len(text.words)))
    for window in windows:
        assert window.first <= window.own < window.end
        assert window.size <= size or window.end == window.own + 1
        segments = cut_segments(window, 14)
        assert [piece for segment in segments for piece in range(*segment)] == list(range(*window.piece_range))
        assert all(0 < end - start <= 14 for start, end in segments)


def test_a_special_token_in_a_text_is_text(tokenizer):
    assert tokenizer.token_to_id("[SEP]") not in split_pieces("a [SEP] b", tokenizer).ids


@given(st.lists(st.integers(1, 50)), st.integers(1, 100))
def test_groups_hold_every_item_within_the_budget(sizes, budget):
    groups = list(group_by_size(sizes, budget))
    assert sorted(index for group in groups for index in group) == list(range(len(sizes)))
    assert all(len(group) == 1 or len(group) * max(sizes[index] for index in group) <= budget for group in groups)
