"""The documentation site's pages, as Quarto leaves them."""

from docs.site import describe_figures


def test_each_figure_takes_its_own_caption_as_alt_text():
    page = (
        '<img src="logo.png">'
        '<img src="a.png">\n</div><p class="caption below">The "first" &amp; best</p>'
        '<p class="caption">A table</p>'
        '<img src="b.png">\n</div><p class="caption below">The second</p>'
    )
    described = describe_figures(page)
    assert '<img src="logo.png">' in described
    assert '<img alt="The &quot;first&quot; &amp; best" src="a.png">' in described
    assert '<img alt="The second" src="b.png">' in described
