from evaluation.report.findings import Findings
from evaluation.scoring.satisfaction import BEST, GRADES, WORST
from retrieval.charts import Axis, Chart, Point, Series


def grades_chart(findings: Findings) -> Chart:
    series = []
    for outcome in findings.designed:
        if found := outcome.satisfaction:
            name = outcome.condition.name
            points = [
                Point(grade, count / found.answers, f"{name}: grade {grade}, {count} answers")
                for grade, count in zip(GRADES, found.distribution, strict=True)
            ]
            series.append(Series(name, points, "bars"))
    grades = Axis("Grade, from 1 (best) to 6 (worst)", BEST - 0.5, WORST + 0.5)
    return Chart(
        "The grades given to each condition", grades, Axis("Answers", percent=True), series
    )


def queries_chart(findings: Findings) -> Chart:
    """Each condition's scores in rising order: a lower curve is a better condition."""
    scored = findings.scored
    names = {query.pk: query.photo.name for query in findings.queries}
    series = []
    for outcome in findings.designed:
        scores = sorted((outcome.adapted[query], names[query]) for query in scored)
        points = [
            Point(place, score, f"{outcome.condition}: {name}, {score:.3f}")
            for place, (score, name) in enumerate(scores, start=1)
        ]
        series.append(Series(outcome.condition.name, points))
    places = Axis("Queries, from each condition’s best to its worst", 0, max(len(scored), 5))
    return Chart("The score of every query", places, Axis("NMRR (0 is best)", up=1), series)
