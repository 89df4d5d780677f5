<all><works><n>9.5</n><tag>a</tag><p>x<b>y</b></p><always/></works><works><n>2.25</n><flag/><l>1</l><l>2</l><always/></works></all>
