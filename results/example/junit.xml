<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="7" failures="0" errors="0" skipped="0">
  <testsuite name="quick" tests="7" failures="0" errors="0" skipped="0" timestamp="2026-12-25T14:22:08.493Z">
    <testcase name="run" classname="nodebench.run">
      <system-out>The run is complete.</system-out>
    </testcase>
    <testcase name="npb-cg/aggressor trials: none" classname="nodebench.trials">
      <properties>
        <property name="time_s" value="0.7039776915"/>
        <property name="mop_per_s" value="2126.511351895"/>
        <property name="wall_s" value="0.9596479465000001"/>
        <property name="cpu_s" value="0.8117460000000001"/>
        <property name="runqueue_wait_s" value="0.089783798"/>
        <property name="throttled_s" value="0"/>
        <property name="throttled_periods_count" value="0"/>
        <property name="pod_throttled_s" value="0"/>
        <property name="voluntary_switches_count" value="2"/>
        <property name="involuntary_switches_count" value="85"/>
        <property name="migrations_count" value="1"/>
        <property name="peak_memory_bytes" value="28934144"/>
        <property name="steal_s" value="0"/>
        <property name="foreign_cpu_s" value="1.0886125"/>
        <property name="probe_cpu_s" value="0.0005724230000000001"/>
        <property name="pod_start_s" value="0.6815602709999999"/>
        <property name="kubelet_cpu_s" value="0.014913268"/>
        <property name="kubelet_memory_bytes" value="32679936"/>
        <property name="runtime_cpu_s" value="0.008868716499999998"/>
        <property name="runtime_memory_bytes" value="26390528"/>
        <property name="neighbour_work_per_s" value="3760.505"/>
        <property name="neighbour_cpu_ratio" value="1.0114669993355"/>
      </properties>
      <system-out>8 of 8 trials valid.</system-out>
    </testcase>
    <testcase name="wide-deep/aggressor trials: none" classname="nodebench.trials">
      <properties>
        <property name="time_s" value="0.6307725864995"/>
        <property name="samples_per_s" value="40585.212259449996"/>
        <property name="step_p50_ms" value="6.005440500304999"/>
        <property name="step_p99_ms" value="11.58507900025"/>
        <property name="loss" value="0.0810226750863"/>
        <property name="wall_s" value="0.6814500735"/>
        <property name="cpu_s" value="0.6349945"/>
        <property name="runqueue_wait_s" value="0.053815934"/>
        <property name="throttled_s" value="0"/>
        <property name="throttled_periods_count" value="0"/>
        <property name="pod_throttled_s" value="0"/>
        <property name="voluntary_switches_count" value="2"/>
        <property name="involuntary_switches_count" value="47"/>
        <property name="migrations_count" value="0"/>
        <property name="peak_memory_bytes" value="8611840"/>
        <property name="steal_s" value="0"/>
        <property name="foreign_cpu_s" value="0.7319975000000001"/>
        <property name="probe_cpu_s" value="0.000556342"/>
        <property name="pod_start_s" value="0.6804019989995"/>
        <property name="kubelet_cpu_s" value="0.0136429455"/>
        <property name="kubelet_memory_bytes" value="32444416"/>
        <property name="runtime_cpu_s" value="0.0087286045"/>
        <property name="runtime_memory_bytes" value="26759168"/>
        <property name="neighbour_work_per_s" value="3638.46"/>
        <property name="neighbour_cpu_ratio" value="0.99998148681"/>
      </properties>
      <system-out>8 of 8 trials valid.</system-out>
    </testcase>
    <testcase name="npb-cg/aggressor trials: static" classname="nodebench.trials">
      <properties>
        <property name="time_s" value="0.7387738685"/>
        <property name="mop_per_s" value="2025.68591468"/>
        <property name="wall_s" value="0.9359587115"/>
        <property name="cpu_s" value="0.9183885"/>
        <property name="runqueue_wait_s" value="0.015470902500000001"/>
        <property name="throttled_s" value="0"/>
        <property name="throttled_periods_count" value="0"/>
        <property name="pod_throttled_s" value="0"/>
        <property name="voluntary_switches_count" value="2"/>
        <property name="involuntary_switches_count" value="54.5"/>
        <property name="migrations_count" value="0"/>
        <property name="peak_memory_bytes" value="28786688"/>
        <property name="steal_s" value="0"/>
        <property name="foreign_cpu_s" value="0.0144475"/>
        <property name="probe_cpu_s" value="0.000548704"/>
        <property name="pod_start_s" value="0.6883677105005"/>
        <property name="kubelet_cpu_s" value="0.018734261000000002"/>
        <property name="kubelet_memory_bytes" value="32286720"/>
        <property name="runtime_cpu_s" value="0.009915843"/>
        <property name="runtime_memory_bytes" value="26107904"/>
        <property name="neighbour_work_per_s" value="3249.3199999999997"/>
        <property name="neighbour_cpu_ratio" value="0.8959712937095"/>
      </properties>
      <system-out>8 of 8 trials valid.</system-out>
    </testcase>
    <testcase name="wide-deep/aggressor trials: static" classname="nodebench.trials">
      <properties>
        <property name="time_s" value="0.5936243189999999"/>
        <property name="samples_per_s" value="43165.98149415"/>
        <property name="step_p50_ms" value="5.713794000255"/>
        <property name="step_p99_ms" value="9.657073000195"/>
        <property name="loss" value="0.0810226750863"/>
        <property name="wall_s" value="0.6339318359999999"/>
        <property name="cpu_s" value="0.623112"/>
        <property name="runqueue_wait_s" value="0.009004379"/>
        <property name="throttled_s" value="0"/>
        <property name="throttled_periods_count" value="0"/>
        <property name="pod_throttled_s" value="0"/>
        <property name="voluntary_switches_count" value="2"/>
        <property name="involuntary_switches_count" value="44"/>
        <property name="migrations_count" value="0"/>
        <property name="peak_memory_bytes" value="8609792"/>
        <property name="steal_s" value="0"/>
        <property name="foreign_cpu_s" value="0.0119955"/>
        <property name="probe_cpu_s" value="0.0005284965"/>
        <property name="pod_start_s" value="0.6889163839995001"/>
        <property name="kubelet_cpu_s" value="0.0165878265"/>
        <property name="kubelet_memory_bytes" value="33046528"/>
        <property name="runtime_cpu_s" value="0.0080804165"/>
        <property name="runtime_memory_bytes" value="26275840"/>
        <property name="neighbour_work_per_s" value="3171.8"/>
        <property name="neighbour_cpu_ratio" value="0.8682248729305"/>
      </properties>
      <system-out>8 of 8 trials valid.</system-out>
    </testcase>
    <testcase name="npb-cg/aggressor time_s: static against none" classname="nodebench.comparison">
      <properties>
        <property name="change_percent" value="3.0135748528229636"/>
        <property name="interval_low_percent" value="-2.080249092404791"/>
        <property name="interval_high_percent" value="12.11451788046331"/>
        <property name="baseline_median" value="0.7039776915"/>
        <property name="candidate_median" value="0.7387738685"/>
        <property name="p_adjusted" value="0.109375"/>
        <property name="n" value="8"/>
      </properties>
      <system-out>Inconclusive: +3.0% (-2.1% to +12.1%). A regression of up to 12.1% could be hiding. To resolve a change of 2% takes about 134 rounds.</system-out>
    </testcase>
    <testcase name="wide-deep/aggressor time_s: static against none" classname="nodebench.comparison">
      <properties>
        <property name="change_percent" value="-7.9151389166736"/>
        <property name="interval_low_percent" value="-14.042775125154758"/>
        <property name="interval_high_percent" value="-2.473393950501947"/>
        <property name="baseline_median" value="0.6307725864995"/>
        <property name="candidate_median" value="0.5936243189999999"/>
        <property name="p_adjusted" value="0.03125"/>
        <property name="n" value="8"/>
      </properties>
      <system-out>Better: -7.9% (-14.0% to -2.5%). The interval leaves no room for a regression.</system-out>
    </testcase>
    <system-out>wide-deep ran on synthetic data.
Placement differs: 2 shared CPUs under none, 1 exclusive CPU under static. npb-cg/aggressor wide-deep/aggressor
The CFS quota of container and pod differs: 1 CPU under none, unlimited under static. npb-cg/aggressor wide-deep/aggressor</system-out>
  </testsuite>
</testsuites>
