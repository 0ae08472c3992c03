"""What the form for a new study sends."""


def design(conditions=({"measure": "cophir"}, {"measure": "learned"}), **fields):
    data = {"name": "Colours", "ratings": 4, "truth": "judges", "query_count": 6, "k": 4, "seed": 1}
    data |= {"condition-TOTAL_FORMS": len(conditions), "condition-INITIAL_FORMS": 0}
    for row, condition in enumerate(conditions):
        data |= {f"condition-{row}-{name}": value for name, value in condition.items()}
    return data | fields
