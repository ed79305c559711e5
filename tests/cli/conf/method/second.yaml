_target_: probes.Probe
home: ${oc.env:PROBE_HOME}
name: second
