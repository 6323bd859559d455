"""Records with every kind of field filled."""

from multicue.records import Answer, Panel, Record

FIGURE = Record(
    "paper.pdf#figure2",
    "/papers/paper.pdf",
    guess="mix",
    confidence=0.75,
    label="mix",
    probabilities={"mix": 0.75, "gel": 0.125},
    cues={"caption": "gel"},
    model="figures@0a1b",
    figure="Figure 2",
    caption="(A) Western blot of p53, 5 µg. (B) Growth curves.",
    page=3,
    box=(10.5, 20.0, 300.25, 400.0),
    article="PMC1",
    doi="10.1000/a",
    licence="CC BY 4.0",
    retracted=False,
    contains=["gel", "chart"],
    panels=[
        Panel((0, 0, 40, 30), "gel", 0.9, "A", "Western blot of p53, 5 µg."),
        Panel((40, 0, 100, 60), "chart", 0.6, "B", "Growth curves."),
    ],
)
SCAN = Record(
    "scan.dcm",
    "/archive/scan.dcm",
    guess="ct|axial",
    confidence=0.25,
    label="ct|unknown",
    axes={"Modality": Answer("ct", "ct", 0.5), "plane": Answer("axial", "unknown", 0.5)},
    series="3f2a",
    header="HEAD",
    suspect=True,
)
