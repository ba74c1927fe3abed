"""A page in a real JupyterLab, before and after Run All."""

import shutil

from playwright.sync_api import expect

from tools.notebooks import lab_session, pages


def test_stills_become_live_figures_and_solutions_stay_hidden(browser, tmp_path):
    notebook = shutil.copy(pages.BOOK / "regression/mse.ipynb", tmp_path / "mse.ipynb")
    with lab_session.opened(browser, notebook) as tab:
        expect(tab.locator(".jp-RenderedImage img")).to_have_count(3, timeout=60_000)
        expect(tab.get_by_text("model not found")).to_have_count(0)

        lab_session.run_all(tab)
        expect(tab.get_by_text("best_rate: not attempted")).to_be_attached(timeout=60_000)
        figures = tab.locator(".widget-vbox")
        expect(figures).to_have_count(3, timeout=60_000)
        for figure in figures.all():
            figure.scroll_into_view_if_needed()
            for slider in figure.get_by_role("slider").all():
                before = figure.locator(".lb-readout").inner_text()
                drawing = figure.get_by_role("img").inner_html()
                slider.press("ArrowRight")
                expect(figure.locator(".lb-readout")).not_to_have_text(before, timeout=60_000)
                assert figure.get_by_role("img").inner_html() != drawing
        expect(figures.first.locator(".lb-readout")).to_have_text("loss 0.36, slope 1.2")

        solution = tab.locator(".jp-RenderedMarkdown details").first
        solution.scroll_into_view_if_needed()
        expect(solution.get_by_text("Squared error prefers A")).to_be_hidden()
        solution.locator("summary").click()
        expect(solution.get_by_text("Squared error prefers A")).to_be_visible()
