import contextlib
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.vision.mpeg7 import xml
from retrieval.vision.mpeg7.descriptors import Descriptors
from tests.vision.mpeg7_vectors import REFERENCE

DESCRIBED = {
    name: Descriptors(**{field: np.array(codes) for field, codes in fields.items()})
    for name, fields in REFERENCE.items()
}


def cophir_record(name="P", flickr_id="7"):
    def text(field, start=0, stop=None):
        return " ".join(map(str, getattr(DESCRIBED[name], field)[start:stop]))

    return f"""<SapirMMObject>
      <MediaLocator><MediaUri>http://photos.example/{flickr_id}.jpg</MediaUri></MediaLocator>
      <photo id="{flickr_id}"><title>Caf&#233;</title><description/>
        <tags><tag>brno</tag><tag>night</tag></tags><location latitude="49.2" longitude="16.6"/>
      </photo>
      <comments><comment>Nice!</comment></comments>
      <Mpeg7><Description><MultimediaContent><Image>
        <VisualDescriptor type="EdgeHistogramType">
          <BinCounts>{text("edge_histogram")}</BinCounts></VisualDescriptor>
        <VisualDescriptor type="ScalableColorType" numOfBitplanesDiscarded="0" numOfCoeff="64">
          <Coeff>{text("scalable_color")}</Coeff></VisualDescriptor>
        <VisualDescriptor type="ColorLayoutType">
          <YDCCoeff>{text("color_layout", 0, 1)}</YDCCoeff>
          <CbDCCoeff>{text("color_layout", 6, 7)}</CbDCCoeff>
          <CrDCCoeff>{text("color_layout", 9, 10)}</CrDCCoeff>
          <YACCoeff5>{text("color_layout", 1, 6)}</YACCoeff5>
          <CbACCoeff2>{text("color_layout", 7, 9)}</CbACCoeff2>
          <CrACCoeff2>{text("color_layout", 10)}</CrACCoeff2></VisualDescriptor>
        <VisualDescriptor type="ColorStructureType" colorQuant="2">
          <Values>{text("color_structure")}</Values></VisualDescriptor>
        <VisualDescriptor type="HomogeneousTextureType">
          <Average>{text("homogeneous_texture", 0, 1)}</Average>
          <StandardDeviation>{text("homogeneous_texture", 1, 2)}</StandardDeviation>
          <Energy>{text("homogeneous_texture", 2, 32)}</Energy>
          <EnergyDeviation>{text("homogeneous_texture", 32)}</EnergyDeviation></VisualDescriptor>
      </Image></MultimediaContent></Description></Mpeg7>
    </SapirMMObject>"""


def changed(*replacements):
    text = cophir_record()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return text.encode()


@pytest.mark.parametrize(
    "content",
    [
        changed(),
        cophir_record().encode("utf-16"),
        changed(("<Coeff>240 ", "<Coeff>\n\t240\r\n")),
        changed(("</Coeff>", " 0" * 192 + "</Coeff>")),
        changed(
            ("SapirMMObject", "Mpeg7"),
            ("Image>", "DescriptionUnit>"),
            ("VisualDesc", "Desc"),
            ("<Coeff>", "<Coefficients>"),
            ("</Coeff>", "</Coefficients>"),
        ),
    ],
    ids=["cophir", "utf-16", "white space", "256 coefficients", "xm"],
)
def test_each_dialect_gives_the_same_descriptors(content):
    (record,) = xml.read(content)
    assert record.descriptors == DESCRIBED["P"]
    assert (record.title, record.location) == ("Café", (49.2, 16.6))


def test_what_is_written_is_standard_and_reads_back():
    records = [
        xml.Record(DESCRIBED["P"], "file:///a&b.jpg"),
        xml.Record(replace(DESCRIBED["Q"], homogeneous_texture=None), "file:///c.jpg"),
    ]
    document = xml.write(records)
    assert 'xmlns="urn:mpeg:mpeg7:schema:2001"' in document
    assert xml.read(document.encode()) == records


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not well-formed"),
        (b"<a/>", "no MPEG-7 descriptors"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
        (changed(("<BinCounts>0 ", "<BinCounts>")), "79 values, not 80"),
        (changed(("<BinCounts>0 ", "<BinCounts>8 ")), "from 0 to 7, not “8”"),
        (changed(("ColorLayoutType", "Other")), "lacks the descriptor ColorLayoutType"),
        (changed(('Discarded="0"', 'Discarded="3"')), "bit planes"),
        (changed(("49.2", "north")), "not in degrees"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_is_refused_with_the_cause(content, message):
    with pytest.raises(xml.XmlError, match=message):
        xml.read(content)


@given(
    st.integers(0, 2500),
    st.integers(0, 40),
    st.binary(max_size=8) | st.text(max_size=8).map(str.encode),
)
def test_damage_gives_whole_records_or_a_message(at, length, inserted):
    content = changed()
    with contextlib.suppress(xml.XmlError):
        for record in xml.read(content[:at] + inserted + content[at + length :]):
            assert len(record.descriptors.to_bytes()) in (284, 346)
