<parts><part id="1"><name>oar</name><size>9</size><tag>wood</tag><tag>long</tag></part><part id="2"><name>net</name><size>10</size></part></parts>
