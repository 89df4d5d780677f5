<all><works><n>1.5</n><tag>b</tag><always/></works><works><always/></works></all>
