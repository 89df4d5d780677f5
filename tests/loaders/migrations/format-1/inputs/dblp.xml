<dblp>
<inproceedings key="conf/tide/VellT20" mdate="2021-03-04"><author>A. Vell</author><author>Bo Tarn</author><title>Tides and silt at the outer bar.</title><year>2020</year><booktitle>TIDE</booktitle><ee>https://doi.org/10.5555/tide.1</ee><cite label="Orm 99">journals/weir/Orm99</cite><cite>...</cite></inproceedings>
<article key="journals/weir/Orm99" mdate="2020-01-01"><author>Cy Orm</author><author>Cy Orm</author><title>Eels of the east weir.</title><year>1999</year><journal>Weir Notes</journal></article>
<www key="homepages/1" mdate="2020-01-01"><author>Ann Vell</author><author>A. Vell</author><title>Home Page</title></www>
</dblp>
