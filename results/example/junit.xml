<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="7" failures="0" errors="0" skipped="0">
  <testsuite name="quick" tests="7" failures="0" errors="0" skipped="0" timestamp="2026-12-29T15:51:59.536Z">
    <testcase name="run" classname="nodebench.run">
      <system-out>The run is complete.</system-out>
    </testcase>
    <testcase name="npb-cg/aggressor trials: none" classname="nodebench.trials">
      <properties>
        <property name="time_s" value="0.463526837"/>
        <property name="mop_per_s" value="3228.4214862"/>
        <property name="wall_s" value="0.605105827"/>
        <property name="cpu_s" value="0.547328"/>
        <property name="runqueue_wait_s" value="0.046438509"/>
        <property name="waiting_ratio" value="0.0791581152333"/>
        <property name="throttled_s" value="0"/>
        <property name="throttled_periods_count" value="0"/>
        <property name="pod_throttled_s" value="0"/>
        <property name="voluntary_switches_count" value="2"/>
        <property name="involuntary_switches_count" value="96"/>
        <property name="migrations_count" value="1"/>
        <property name="peak_memory_bytes" value="28815360"/>
        <property name="steal_s" value="0"/>
        <property name="foreign_cpu_s" value="0.643854"/>
        <property name="outside_cpu_s" value="0.00416329799974"/>
        <property name="probe_cpu_s" value="0.000330481"/>
        <property name="pod_start_s" value="0.231250794"/>
        <property name="kubelet_cpu_s" value="0.001531483"/>
        <property name="kubelet_memory_bytes" value="31825920"/>
        <property name="runtime_cpu_s" value="0.003211061"/>
        <property name="runtime_memory_bytes" value="35594240"/>
        <property name="neighbour_work_per_s" value="4307.04"/>
        <property name="neighbour_cpu_ratio" value="1.07409048662"/>
      </properties>
      <system-out>7 of 7 trials valid.</system-out>
    </testcase>
    <testcase name="wide-deep/aggressor trials: none" classname="nodebench.trials">
      <properties>
        <property name="time_s" value="0.471376117001"/>
        <property name="samples_per_s" value="54309.073109"/>
        <property name="step_p50_ms" value="4.40677199913"/>
        <property name="step_p99_ms" value="8.55155499994"/>
        <property name="loss" value="0.0810226750863"/>
        <property name="wall_s" value="0.504210966001"/>
        <property name="cpu_s" value="0.474193"/>
        <property name="runqueue_wait_s" value="0.031057116"/>
        <property name="waiting_ratio" value="0.0623785317102"/>
        <property name="throttled_s" value="0"/>
        <property name="throttled_periods_count" value="0"/>
        <property name="pod_throttled_s" value="0"/>
        <property name="voluntary_switches_count" value="2"/>
        <property name="involuntary_switches_count" value="87"/>
        <property name="migrations_count" value="0"/>
        <property name="peak_memory_bytes" value="8626176"/>
        <property name="steal_s" value="0"/>
        <property name="foreign_cpu_s" value="0.535807"/>
        <property name="outside_cpu_s" value="0.00719303700057"/>
        <property name="probe_cpu_s" value="0.000324919"/>
        <property name="pod_start_s" value="0.240002642999"/>
        <property name="kubelet_cpu_s" value="0.002426626"/>
        <property name="kubelet_memory_bytes" value="31678464"/>
        <property name="runtime_cpu_s" value="0.002872578"/>
        <property name="runtime_memory_bytes" value="34865152"/>
        <property name="neighbour_work_per_s" value="4283.24"/>
        <property name="neighbour_cpu_ratio" value="1.06025337777"/>
      </properties>
      <system-out>7 of 7 trials valid.</system-out>
    </testcase>
    <testcase name="npb-cg/aggressor trials: static" classname="nodebench.trials">
      <properties>
        <property name="time_s" value="0.452781276001"/>
        <property name="mop_per_s" value="3305.03949549"/>
        <property name="wall_s" value="0.545143909001"/>
        <property name="cpu_s" value="0.541313"/>
        <property name="runqueue_wait_s" value="0.003476748"/>
        <property name="waiting_ratio" value="0.00643637952715"/>
        <property name="throttled_s" value="0"/>
        <property name="throttled_periods_count" value="0"/>
        <property name="pod_throttled_s" value="0"/>
        <property name="voluntary_switches_count" value="2"/>
        <property name="involuntary_switches_count" value="33"/>
        <property name="migrations_count" value="0"/>
        <property name="peak_memory_bytes" value="28811264"/>
        <property name="steal_s" value="0"/>
        <property name="foreign_cpu_s" value="0.003803999999"/>
        <property name="outside_cpu_s" value="0.00795767000171"/>
        <property name="probe_cpu_s" value="0.000337211"/>
        <property name="pod_start_s" value="0.229024355"/>
        <property name="kubelet_cpu_s" value="0.002700795"/>
        <property name="kubelet_memory_bytes" value="31903744"/>
        <property name="runtime_cpu_s" value="0.003295632"/>
        <property name="runtime_memory_bytes" value="34504704"/>
        <property name="neighbour_work_per_s" value="3861.43"/>
        <property name="neighbour_cpu_ratio" value="0.951529964899"/>
      </properties>
      <system-out>7 of 7 trials valid.</system-out>
    </testcase>
    <testcase name="wide-deep/aggressor trials: static" classname="nodebench.trials">
      <properties>
        <property name="time_s" value="0.442570544001"/>
        <property name="samples_per_s" value="57843.8857873"/>
        <property name="step_p50_ms" value="4.37375000001"/>
        <property name="step_p99_ms" value="5.38712799971"/>
        <property name="loss" value="0.0810226750863"/>
        <property name="wall_s" value="0.474480610999"/>
        <property name="cpu_s" value="0.471097"/>
        <property name="runqueue_wait_s" value="0.003526195"/>
        <property name="waiting_ratio" value="0.00741368226794"/>
        <property name="throttled_s" value="0"/>
        <property name="throttled_periods_count" value="0"/>
        <property name="pod_throttled_s" value="0"/>
        <property name="voluntary_switches_count" value="2"/>
        <property name="involuntary_switches_count" value="33"/>
        <property name="migrations_count" value="0"/>
        <property name="peak_memory_bytes" value="8622080"/>
        <property name="steal_s" value="0"/>
        <property name="foreign_cpu_s" value="0.004684999999"/>
        <property name="outside_cpu_s" value="0.00440841299887"/>
        <property name="probe_cpu_s" value="0.000345878"/>
        <property name="pod_start_s" value="0.222918189999"/>
        <property name="kubelet_cpu_s" value="0.001209789"/>
        <property name="kubelet_memory_bytes" value="31580160"/>
        <property name="runtime_cpu_s" value="0.002665149"/>
        <property name="runtime_memory_bytes" value="34402304"/>
        <property name="neighbour_work_per_s" value="3857.32"/>
        <property name="neighbour_cpu_ratio" value="0.950037459611"/>
      </properties>
      <system-out>7 of 7 trials valid.</system-out>
    </testcase>
    <testcase name="npb-cg/aggressor time_s: static against none" classname="nodebench.comparison">
      <properties>
        <property name="change_percent" value="-2.922237088730994"/>
        <property name="interval_low_percent" value="-9.309239060541232"/>
        <property name="interval_high_percent" value="0.5089137611918155"/>
        <property name="baseline_median" value="0.463526837"/>
        <property name="candidate_median" value="0.452781276001"/>
        <property name="p_adjusted" value="0.15625"/>
        <property name="n" value="7"/>
      </properties>
      <system-out>Inconclusive: -2.9% (-9.3% to +0.5%). A regression of up to 0.5% could be hiding. That is within the threshold.</system-out>
    </testcase>
    <testcase name="wide-deep/aggressor time_s: static against none" classname="nodebench.comparison">
      <properties>
        <property name="change_percent" value="-6.455341176962087"/>
        <property name="interval_low_percent" value="-12.030505408976618"/>
        <property name="interval_high_percent" value="-4.0246488468020445"/>
        <property name="baseline_median" value="0.471376117001"/>
        <property name="candidate_median" value="0.442570544001"/>
        <property name="p_adjusted" value="0.03125"/>
        <property name="n" value="7"/>
      </properties>
      <system-out>Better: -6.5% (-12.0% to -4.0%). The interval leaves no room for a regression.</system-out>
    </testcase>
    <system-out>wide-deep ran on synthetic data.
Placement differs: 2 shared CPUs under none, 1 exclusive CPU under static. npb-cg/aggressor wide-deep/aggressor
The CFS quota of container and pod differs: 1 CPU under none, unlimited under static. npb-cg/aggressor wide-deep/aggressor</system-out>
  </testsuite>
</testsuites>
