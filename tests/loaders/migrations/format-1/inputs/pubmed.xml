<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID Version="2">7</PMID><DateRevised><Year>2022</Year><Month>05</Month><Day>06</Day></DateRevised>
<Article><Journal><JournalIssue><Volume>3</Volume><PubDate><Year>2021</Year></PubDate></JournalIssue><Title>Lagoon Letters</Title></Journal>
<ArticleTitle>Mussels of the inner lagoon in winter.</ArticleTitle><Abstract><AbstractText>They close.</AbstractText></Abstract>
<AuthorList><Author><LastName>Quill</LastName><ForeName>Dörte</ForeName><AffiliationInfo><Affiliation>Department of Tides, University of Marsh, Kiel, Germany.</Affiliation></AffiliationInfo></Author></AuthorList></Article>
<KeywordList><Keyword>mussels</Keyword></KeywordList></MedlineCitation>
<PubmedData><ReferenceList><Reference><Citation>Orm C. Eels. 1999.</Citation><ArticleIdList><ArticleId IdType="doi">10.5555/EEL.9</ArticleId><ArticleId IdType="pubmed">5</ArticleId></ArticleIdList></Reference><Reference><Citation>Tarn B. Sand.</Citation></Reference></ReferenceList></PubmedData></PubmedArticle>
</PubmedArticleSet>
