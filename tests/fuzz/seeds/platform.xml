<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <config><prop id="network/model" value="CM02"/></config>
  <zone id="z" routing="Dijkstra">
    <host id="a" speed="1Gf" core="2"/>
    <host id="b" speed="1Gf"/>
    <link id="wire" bandwidth="1.5GBps" latency="1us"/>
    <route src="a" dst="b" symmetrical="YES"><link_ctn id="wire"/></route>
  </zone>
</platform>
