<?xml version="1.0" encoding="utf-8"?>
<!-- Invented people and papers, in the shape of a PubMed update file. -->
<PubmedArticleSet>
<PubmedArticle>
  <MedlineCitation Status="MEDLINE">
    <PMID Version="2">101</PMID>
    <DateRevised><Year>2024</Year><Month>2</Month><Day>9</Day></DateRevised>
    <Article>
      <Journal>
        <JournalIssue>
          <Volume>12</Volume><Issue>3 Pt 1</Issue>
          <PubDate><MedlineDate>Winter 1998-1999</MedlineDate></PubDate>
        </JournalIssue>
        <Title>Journal of Tides</Title>
      </Journal>
      <ArticleTitle>CO<sub>2</sub> in <i>Mytilus</i> beds.</ArticleTitle>
      <Pagination><StartPage>181</StartPage><EndPage>185</EndPage><MedlinePgn>181-5</MedlinePgn></Pagination>
      <ELocationID EIdType="doi" ValidYN="N">10.1000/wrong</ELocationID>
      <ELocationID EIdType="doi" ValidYN="Y">10.1000/Tides.101</ELocationID>
      <Abstract>
        <AbstractText Label="AIM">To count.</AbstractText>
        <AbstractText Label="RESULTS">Many (p &lt; 0.05).</AbstractText>
      </Abstract>
      <AuthorList>
        <Author ValidYN="Y">
          <LastName>Okafor</LastName><ForeName>Ngozi A</ForeName><Initials>NA</Initials><Suffix>Jr</Suffix>
          <Identifier Source="ORCID">https://orcid.org/000000021825009x</Identifier>
          <AffiliationInfo><Affiliation>Harbour Institute.</Affiliation></AffiliationInfo>
          <AffiliationInfo>
            <Affiliation>Reef College.</Affiliation><Identifier Source="GRID">grid.1.2</Identifier>
          </AffiliationInfo>
        </Author>
        <Author ValidYN="N"><LastName>Linqvist</LastName><ForeName>Saga</ForeName></Author>
        <Author><LastName>Lindqvist</LastName><Initials>S</Initials><Identifier Source="ORCID">0000-12</Identifier></Author>
        <Author><CollectiveName>The <i>Mytilus</i> Study Group</CollectiveName></Author>
        <Author><LastName>王</LastName><ForeName>小明</ForeName></Author>
      </AuthorList>
      <GrantList><Grant><GrantID>T-7</GrantID><Agency>Tide Fund</Agency></Grant></GrantList>
      <PublicationTypeList><PublicationType>Review</PublicationType></PublicationTypeList>
    </Article>
    <CommentsCorrectionsList>
      <CommentsCorrections RefType="RetractionIn"><RefSource>J Tides. 2001</RefSource><PMID>102</PMID></CommentsCorrections>
    </CommentsCorrectionsList>
    <MeshHeadingList>
      <MeshHeading><DescriptorName UI="D1" MajorTopicYN="Y">Bivalvia</DescriptorName></MeshHeading>
      <MeshHeading>
        <DescriptorName UI="D2" MajorTopicYN="N">Carbon Dioxide</DescriptorName>
        <QualifierName UI="Q1">analysis</QualifierName>
      </MeshHeading>
    </MeshHeadingList>
    <KeywordList Owner="NOTNLM"><Keyword>mussels</Keyword><Keyword/></KeywordList>
    <KeywordList Owner="NASA"><Keyword>Oceans</Keyword></KeywordList>
    <CoiStatement><b>None</b><i>!</i></CoiStatement>
    <InvestigatorList><Investigator><LastName>Roe</LastName><ForeName>Ida</ForeName></Investigator></InvestigatorList>
  </MedlineCitation>
  <PubmedData>
    <History><PubMedPubDate PubStatus="received"><Year>1998</Year><Month>3</Month><Day>4</Day></PubMedPubDate></History>
    <ArticleIdList><ArticleId IdType="pubmed">101</ArticleId><ArticleId IdType="pmc">PMC9</ArticleId></ArticleIdList>
    <ReferenceList>
      <Reference>
        <Citation>Earlier work.</Citation>
        <ArticleIdList><ArticleId IdType="doi">10.1000/other</ArticleId><ArticleId IdType="pubmed">7</ArticleId></ArticleIdList>
      </Reference>
      <ReferenceList><Reference><Citation>Still earlier.</Citation></Reference></ReferenceList>
    </ReferenceList>
  </PubmedData>
</PubmedArticle>
<PubmedBookArticle>
  <BookDocument>
    <PMID Version="1">103</PMID>
    <ArticleIdList><ArticleId IdType="doi">10.1000/shore.4</ArticleId></ArticleIdList>
    <Book>
      <Publisher><PublisherName>Shore Press</PublisherName></Publisher>
      <BookTitle>Shore Reviews</BookTitle>
      <PubDate><Year>1993</Year></PubDate>
      <AuthorList Type="editors"><Author><LastName>Adam</LastName><ForeName>Eve</ForeName></Author></AuthorList>
    </Book>
    <ArticleTitle>Limpets</ArticleTitle>
    <AuthorList Type="authors"><Author><LastName>Bell</LastName><ForeName>Tom</ForeName></Author></AuthorList>
    <Abstract><AbstractText Label="UNLABELLED">They cling.</AbstractText></Abstract>
  </BookDocument>
</PubmedBookArticle>
<PubmedBookArticle>
  <BookDocument>
    <PMID Version="1">104</PMID>
    <Book>
      <Publisher><PublisherName>Shore Press</PublisherName></Publisher>
      <BookTitle>All About Sand</BookTitle>
      <PubDate><Year>soon</Year></PubDate>
      <AuthorList Type="authors"><Author><CollectiveName>Committee on Sand</CollectiveName></Author></AuthorList>
    </Book>
  </BookDocument>
</PubmedBookArticle>
<DeleteCitation><PMID Version="1">55</PMID><PMID Version="1">56</PMID></DeleteCitation>
</PubmedArticleSet>
