"""axe-core, which `npm ci --prefix tests/browser` installs."""

from pathlib import Path

import pytest

AXE = Path(__file__).parent / "node_modules" / "axe-core" / "axe.min.js"


def serious_findings(page, within="html"):
    if not AXE.exists():
        pytest.skip("The accessibility checks need: npm ci --prefix tests/browser")
    page.evaluate(AXE.read_text(encoding="utf-8"))
    violations = page.evaluate("within => axe.run(within)", within)["violations"]
    return [
        (violation["id"], node["html"][:200], node["failureSummary"])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:3]
    ]
