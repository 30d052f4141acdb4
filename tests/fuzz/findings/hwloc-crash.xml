<?xml version="1.0" encoding="UTF-8"?>
<topology version="2.0">
<object type="Machine" cpuset="0xf" complete_cpuset="0xf" nodeset="0x3" complete_nodeset="0x3" gp_index="2" os_index="0" allowed_cpuset="0x1" allowed_nodeset="0x1">
<info name="HostName" value="viz1.example.org"/>
<object type="Package" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1" gp_index="3" os_index="0">
<info name="CPUModel" value="Intel(R) Xeon(R) Gold 5215 CPU @ 2.50GHz"/>
<object type="NUMANode" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1" gp_index="4" os_index="0" local_memory="64000000000"/>
<object type="Core" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" gp_index="5" os_index="0"><object type="PU" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" gp_index="6" os_index="0"/></object>
<object type="Core" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1" gp_index="7" os_index="1"><object type="PU" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1" gp_index="8" os_index="1"/></object>
<object type="Bridge" gp_index="9" bridge_type="0-1" depth="0" bridge_pci="0000:[00-01]">
<object type="PCIDev" gp_index="10" pci_busid="0000:01:00.0" pci_type="0302 [10de:1db5] [0000:0000] a1">
<object type="OSDev" gp_index="11" name="nvml0" osdev_type="1"/>
</object></object></object>
<object type="Package" cpuset="0xc" complete_cpuset="0xc" nodeset="0x2" complete_nodeset="0x2" gp_index="12" os_index="1">
<info name="CPUModel" value="Intel(R) Xeon(R) Gold 5215 CPU @ 2.50GHz"/>
<object type="NUMANode" cpuset="0xc" complete_cpuset="0xc" nodeset="0x2" complete_nodeset="0x2" gp_index="13" os_index="1" local_memory="64000000000"/>
<object type="Core" cpuset="0x4" complete_cpu0et="0x4" nodeset="0x2" complete_nodeset="0x2" gp_index="14" os_index="2"><object type="PU" cpuset="0x4" complete_cpuset="0x4" nodeset="0x2" complete_nodeset="0x2" gp_index="15" os_index="2"/></object>
<object type="Core" cpuset="0x8" complete_cpuset="0x8" nodeset="0x2" complete_nodeset="0x2" gp_index="16" os_index="3"><object type="PU" cpuset="0x8" complete_cpuset="0x8" nodeset="0x2" complete_nodeset="0x2" gp_index="17" os_index="3"/></object>
<object type="Bridge" gp_index="18" bridge_type="0-1" depth="0" bridge_pci="0000:[10-11]">
<object type="PCIDev" gp_index="19" pci_busid="0000:11:00.0" pci_type="0302 [10de:1db5] [0000:0000] a1">
<object type="OSDev" gp_index="20" name="nvml1" osdev_type="1"/>
</object></object></object>
</object>
<distances2hetero nbobjs="2" kind="25" name="NVLinkBandwidth">
<indexes length="18">OSDev:11 OSDev:20 </indexes>
<u64values length="16">0 50000 50000 0 </u64values>
</distances2hetero>
</topology>
