from retrieval.spreadsheets import csv_response


def test_a_long_table_arrives_whole_in_few_chunks():
    chunks = list(csv_response("a.csv", ["n"], ([n] for n in range(1200))))
    assert b"".join(chunks).decode("utf-8-sig").split() == ["n", *map(str, range(1200))]
    assert len(chunks) == 3
