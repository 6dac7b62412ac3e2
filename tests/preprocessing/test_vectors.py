import numpy as np
import pytest
from gensim.models import KeyedVectors
from scipy import optimize, sparse

from preprocessing import archives
from preprocessing.document import Token
from preprocessing.errors import InputError
from preprocessing.vectors import glove, skipgram, table
from preprocessing.vocabulary import Vocabulary
from tests.preprocessing.test_readers import INPUTS

GROUPS = [["ant", "bee", "fly"], ["oak", "elm", "ash"]]
CONTEXTS = [["legs", "wings", "eggs", "buzz"], ["bark", "leaf", "root", "wood"]]


def topical(count):
    """A word of one group amid its usual contexts, and now and then the other group's."""
    rng = np.random.default_rng(0)

    def around(topic):
        return [rng.choice(CONTEXTS[topic ^ (rng.random() < 0.1)]) for _ in range(2)]

    return [[*around(n % 2), rng.choice(GROUPS[n % 2]), *around(n % 2)] for n in range(count)]


def assert_groups_found(vectors):
    words = GROUPS[0] + GROUPS[1]
    among = table.Vectors(words, vectors.rows(words))
    for group in GROUPS:
        assert set(among.nearest(vectors.rows(group[:1])[0], 3)) == set(group)


def test_cooccurrences_equal_a_direct_count_across_chunks_and_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(glove, "_TOKENS_AT_ONCE", 7)
    monkeypatch.setattr(glove, "_ROWS_AT_ONCE", 3)
    documents, words = topical(12), sorted(GROUPS[0] + CONTEXTS[0] + CONTEXTS[1])
    expected = np.zeros((len(words), len(words)))
    for tokens in documents:
        for i, a in enumerate(tokens):
            for j, b in enumerate(tokens):
                if 0 < abs(i - j) <= 3 and a in words and b in words:
                    expected[words.index(a), words.index(b)] += 1 / abs(i - j)
    glove._spool(documents, words, 3, tmp_path / "tokens")
    found = sparse.vstack(list(glove.cooccurrences(tmp_path / "tokens", len(words), 3)))
    np.testing.assert_allclose(found.toarray(), expected, 1e-6)


def test_a_solved_row_minimises_gloves_objective():
    rng, settings = np.random.default_rng(0), glove.Settings(size=3)
    X, contexts = rng.uniform(0.2, 300, 12), rng.normal(size=(12, 4)).astype(np.float32)

    def objective(w):
        errors = contexts[:, :3] @ w[:3] + w[3] + contexts[:, 3] - np.log(X)
        return np.minimum(1, X / 100) ** 0.75 @ errors**2 + settings.ridge * w[:3] @ w[:3]

    [solved] = glove.solve(sparse.csr_matrix(X.astype(np.float32)), contexts, settings)
    np.testing.assert_allclose(solved, optimize.minimize(objective, np.zeros(4)).x, atol=1e-3)


def test_glove_puts_words_with_the_same_contexts_together():
    assert_groups_found(glove.train(lambda: topical(600), glove.Settings(size=4)))


@pytest.mark.parametrize("domain", [False, True])
def test_so_does_skip_gram_and_it_repeats(tmp_path, domain):
    sentences = [
        tuple(Token(0, 0, w.upper(), w, "B-NP", "NNS", "O") for w in s) for s in topical(1500)
    ]
    skipgram.write_views(sentences, tmp_path / "views")
    (words, tags), (again, _) = (skipgram.train(tmp_path / "views", domain) for _ in range(2))
    assert_groups_found(words)
    assert (len(words.words), words.size, tags.words) == (14, 50, ["NN"] * domain)
    np.testing.assert_array_equal(words.matrix, again.matrix)


@pytest.mark.parametrize("form", ["binary", "text", "glove", "windows", "ours"])
def test_a_users_vectors_in_each_format(tmp_path, form):
    keyed = KeyedVectors(2)
    keyed.add_vectors(["IL-2", "il-6", "β"], np.array([[1, -2], [3, 4], [0.5, 0]], np.float32))
    path = tmp_path / {"binary": "v.bin", "ours": "v.npz"}.get(form, "v.txt")
    keyed.save_word2vec_format(str(path), binary=form == "binary", write_header=form != "glove")
    if form == "windows":
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b" \r\n"))
    if form == "ours":
        table.Vectors(["il-0", "β"], keyed.vectors[::2]).save(path)
    vectors = table.load(str(path))
    assert vectors.words == ["il-0", "β"]
    np.testing.assert_allclose(vectors.matrix, [[1, -2], [0.5, 0]], atol=0.01 * (form == "ours"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("v.txt", "a 1 2\nb 1\n", "line 2: expected a word and 2 numbers"),
        ("v.txt", "a 1 nan\n", "line 1: expected"),
        ("v.txt", "3 2\na 1 2\n", "cut off after 1 of the 3"),
        ("v.txt", "", "holds no vectors"),
        ("v.bin", "3 2\na", "not a whole word2vec"),
        ("v.npz", "text", "not a biorepro vectors file"),
        ("v.npz", "", "not a biorepro vectors file"),
    ],
)
def test_bad_vector_files(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        table.load(str(tmp_path / name))


@pytest.mark.parametrize(
    ("name", "word"),
    [
        ("vectors-spaced.txt", "renal failure"),
        ("vectors-cut-utf8.bin", "asthma"),
        ("word2vec-dup.bin", "knee"),
    ],
)
def test_vectors_with_spaced_cut_or_repeated_words_are_read(name, word):
    assert word in table.load(str(INPUTS / name))


def test_vectors_that_are_not_finite_or_cover_no_word_are_refused(capsys):
    with pytest.raises(InputError, match="the vector of 'has' is not finite"):
        table.load(str(INPUTS / "vectors-nan.bin"))
    with pytest.raises(InputError, match="none of the corpus's words"):
        table.check_coverage(str(INPUTS / "vectors-unrelated.txt"), ["Gout"])
    table.check_coverage(str(INPUTS / "vectors-spaced.txt"), ["Gout", "hurts", "."])
    assert "covers 1 of the corpus's 2 words (50%)" in capsys.readouterr().err


def test_a_newer_format_is_refused(tmp_path):
    archives.save(tmp_path / "v.npz", "vectors", table.FORMAT + 1, {}, {})
    with pytest.raises(InputError, match="newer biorepro"):
        table.load(str(tmp_path / "v.npz"))


def test_only_a_word_seen_once_and_without_a_vector_is_rare():
    vectors = table.Vectors(["once", "unseen"], np.array([[1, 2], [3, 4]]))
    words = Vocabulary.of(["twice", "twice", "once", "odd"], vectors)
    rows = words.table(np.random.default_rng(0), 2, vectors)
    assert words.ids(["odd", "once", "twice", "unseen"]) == [0, 1, 2, 0]
    wider, rows = words.extended(rows, ["unseen", "odd"], vectors)
    assert rows[wider.ids(["once", "unseen"])].tolist() == [[1, 2], [3, 4]]
    assert wider.ids(["odd"]) == [0]
    assert wider.ids(wider.symbols) == list(range(len(rows)))
    assert (words.ids(["unseen"]), len(words)) == ([0], 3)
