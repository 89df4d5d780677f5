<?xml version="1.0" encoding="utf-8"?>
<!-- Invented people and papers. -->
<pmc-articleset xmlns:xlink="http://www.w3.org/1999/xlink">
<article article-type="review-article">
  <front>
    <journal-meta><journal-title-group><journal-title>Journal of Tides</journal-title></journal-title-group></journal-meta>
    <article-meta>
      <article-id pub-id-type="pmid">101</article-id>
      <article-id pub-id-type="doi">10.1000/Tides.101</article-id>
      <title-group>
        <article-title>CO<sub>2</sub> in beds<xref ref-type="fn" rid="n1">*</xref></article-title>
        <subtitle>a review</subtitle>
      </title-group>
      <contrib-group>
        <contrib contrib-type="author">
          <contrib-id contrib-id-type="orcid">http://orcid.org/0000-0002-1825-0097</contrib-id>
          <name><surname>Okafor</surname><given-names>Ngozi</given-names></name>
          <xref ref-type="aff" rid="a1 a2">1,2</xref><email>ngozi@example.org</email>
        </contrib>
        <contrib>
          <name-alternatives><name><surname>王</surname><given-names>小明</given-names></name></name-alternatives>
          <aff>Own Lab</aff>
        </contrib>
        <contrib contrib-type="author">
          <collab>Mussel Group<contrib-group><contrib><string-name>Ida Roe</string-name></contrib></contrib-group></collab>
        </contrib>
        <contrib contrib-type="editor"><name><surname>Adam</surname><given-names>Eve</given-names></name></contrib>
        <contrib contrib-type="reviewer"><name><surname>Harsh</surname></name></contrib>
        <aff id="a1"><label>1</label><institution>Harbour Institute</institution>, <city>Cork</city><country>Ireland</country></aff>
      </contrib-group>
      <aff id="a2"><label>2</label>Reef College</aff>
      <pub-date pub-type="epub"><day>30</day><month>12</month><year>2019</year></pub-date>
      <pub-date pub-type="ppub"><year>2020</year></pub-date>
      <volume>12</volume><issue>3</issue><fpage>181</fpage><lpage>185</lpage>
      <self-uri xlink:href="paper.pdf"/><self-uri xlink:href="https://example.org/101"/>
      <abstract abstract-type="teaser"><p>Look!</p></abstract>
      <abstract><title>Abstract</title><sec><title>Aim.</title><p>To count.</p><p>All H<sub>2</sub>O.</p></sec></abstract>
      <kwd-group><kwd>mussels</kwd><kwd><italic>Mytilus</italic></kwd></kwd-group>
    </article-meta>
  </front>
  <body><p>The body.</p></body>
  <back><ref-list><ref><article-title>Cited</article-title><year>1950</year></ref></ref-list></back>
  <sub-article><front><article-meta><kwd-group><kwd>reply</kwd></kwd-group></article-meta></front></sub-article>
</article>
<article>
  <front>
    <article-meta>
      <article-id pub-id-type="pmcid">PMC77</article-id>
      <title-group><article-title>Limpets</article-title></title-group>
      <contrib-group><contrib><name><surname>Bell</surname></name></contrib></contrib-group>
      <aff id="a1">Shore School</aff>
      <pub-date pub-type="epub"><year>2021</year></pub-date>
      <elocation-id>e5</elocation-id>
    </article-meta>
  </front>
</article>
<article>
  <front><article-meta><title-group><article-title>Sand</article-title></title-group></article-meta></front>
</article>
</pmc-articleset>
