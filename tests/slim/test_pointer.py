import pytest

from claude_lint.slim.pointer import names_an_occasion, occasion_for, pointer


@pytest.mark.parametrize(
    ("title", "subtitles", "text", "expected"),
    [
        ("2. 🚀 Adding a Route (v2)", [], "", "Before adding a route, read `a.md`."),
        ("When CI fails", ["Notes", "Flakes"], "", "When CI fails, read `a.md`."),
        ("How to Rotate Keys", [], "", "When you need to rotate keys, read `a.md`."),
        ("Stripe Webhook Flow", [], "We use Stripe.", "When working on the Stripe webhook flow, read `a.md`."),
        ("Caching Rules", ["Keys", "Expiry", "Warming"], "", "When working on caching (expiry, warming), read `a.md`."),
        ("Caching", ["Layer 1", "Layer 2"], "", "When working on caching, read `a.md`."),
        ("Known Issues", [], "", "When something fails or behaves unexpectedly, read `a.md`."),
        ("缓存", [], "先清空。", "处理与“缓存”相关的任务前，请阅读 `a.md`。"),
        ("公開", [], "タグを付ける。", "「公開」に関わる作業の前に、`a.md` を読むこと。"),
        ("캐시", [], "먼저 비운다.", "캐시 관련 작업을 하기 전에, `a.md` 문서를 읽을 것."),
        ("リリース手順", [], "タグを付ける。", "リリースやバージョン変更の前に、`a.md` を読むこと。"),
        ("Plans", [], "## Plans\n\nWhen asked for a plan, write it down.", "When asked for a plan, read `a.md`."),
        ("Выпуск", [], "Сначала тег.", "Перед работой по теме «Выпуск», прочитайте `a.md`."),
        ("Despliegue", [], "Crea el tag para la versión.", "Antes de trabajar en «Despliegue», lee `a.md`."),
    ],
)
def test_a_pointer_is_made_from_the_heading_in_the_texts_language(title, subtitles, text, expected):
    assert pointer(occasion_for(title, subtitles, text), "a.md") == expected


@pytest.mark.parametrize("title", ["Important Notes", "Key Patterns & Conventions", "3. Gotchas", "注意事項", "🚀"])
def test_a_vague_heading_names_no_occasion(title):
    assert not names_an_occasion(title)
