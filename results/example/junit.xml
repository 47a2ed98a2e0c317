<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="7" failures="0" errors="0" skipped="0">
  <testsuite name="quick" tests="7" failures="0" errors="0" skipped="0" timestamp="2026-12-29T17:39:50.162Z">
    <testcase name="run" classname="nodebench.run">
      <system-out>The run is complete.</system-out>
    </testcase>
    <testcase name="npb-cg/aggressor trials: none" classname="nodebench.trials">
      <properties>
        <property name="time_s" value="0.4575729530005"/>
        <property name="mop_per_s" value="3270.4457072200003"/>
        <property name="wall_s" value="0.5904679550005"/>
        <property name="cpu_s" value="0.542798"/>
        <property name="runqueue_wait_s" value="0.040128826"/>
        <property name="waiting_ratio" value="0.0686182813302"/>
        <property name="throttled_s" value="0"/>
        <property name="throttled_periods_count" value="0"/>
        <property name="pod_throttled_s" value="0"/>
        <property name="voluntary_switches_count" value="2"/>
        <property name="involuntary_switches_count" value="45"/>
        <property name="migrations_count" value="1"/>
        <property name="peak_memory_bytes" value="28913664"/>
        <property name="steal_s" value="0"/>
        <property name="foreign_cpu_s" value="0.6290884999999999"/>
        <property name="outside_cpu_s" value="0.006759900499905"/>
        <property name="probe_cpu_s" value="0.000324344"/>
        <property name="pod_start_s" value="0.2254817760015"/>
        <property name="kubelet_cpu_s" value="0.001344057"/>
        <property name="kubelet_memory_bytes" value="32155648"/>
        <property name="runtime_cpu_s" value="0.002883844"/>
        <property name="runtime_memory_bytes" value="34433024"/>
        <property name="neighbour_work_per_s" value="4305.845"/>
        <property name="neighbour_cpu_ratio" value="1.0667389108049998"/>
      </properties>
      <system-out>8 of 8 trials valid.</system-out>
    </testcase>
    <testcase name="wide-deep/aggressor trials: none" classname="nodebench.trials">
      <properties>
        <property name="time_s" value="0.4627021380005"/>
        <property name="samples_per_s" value="55329.50548155"/>
        <property name="step_p50_ms" value="4.33331500244"/>
        <property name="step_p99_ms" value="8.52152800144"/>
        <property name="loss" value="0.0810226750863"/>
        <property name="wall_s" value="0.49841239150000005"/>
        <property name="cpu_s" value="0.4686685"/>
        <property name="runqueue_wait_s" value="0.030775543500000002"/>
        <property name="waiting_ratio" value="0.0621085604451"/>
        <property name="throttled_s" value="0"/>
        <property name="throttled_periods_count" value="0"/>
        <property name="pod_throttled_s" value="0"/>
        <property name="voluntary_switches_count" value="2"/>
        <property name="involuntary_switches_count" value="35"/>
        <property name="migrations_count" value="1"/>
        <property name="peak_memory_bytes" value="8835072"/>
        <property name="steal_s" value="0"/>
        <property name="foreign_cpu_s" value="0.522439499998"/>
        <property name="outside_cpu_s" value="0"/>
        <property name="probe_cpu_s" value="0.0003325935"/>
        <property name="pod_start_s" value="0.22069871349999998"/>
        <property name="kubelet_cpu_s" value="0.0019283134999999998"/>
        <property name="kubelet_memory_bytes" value="31858688"/>
        <property name="runtime_cpu_s" value="0.0029413655"/>
        <property name="runtime_memory_bytes" value="33122304"/>
        <property name="neighbour_work_per_s" value="4274.844999999999"/>
        <property name="neighbour_cpu_ratio" value="1.05851215048"/>
      </properties>
      <system-out>8 of 8 trials valid.</system-out>
    </testcase>
    <testcase name="npb-cg/aggressor trials: static" classname="nodebench.trials">
      <properties>
        <property name="time_s" value="0.449185947502"/>
        <property name="mop_per_s" value="3331.49525024"/>
        <property name="wall_s" value="0.5446253975005"/>
        <property name="cpu_s" value="0.5417514999999999"/>
        <property name="runqueue_wait_s" value="0.0024782084999999997"/>
        <property name="waiting_ratio" value="0.00453462777348"/>
        <property name="throttled_s" value="0"/>
        <property name="throttled_periods_count" value="0"/>
        <property name="pod_throttled_s" value="0"/>
        <property name="voluntary_switches_count" value="2"/>
        <property name="involuntary_switches_count" value="34.5"/>
        <property name="migrations_count" value="0"/>
        <property name="peak_memory_bytes" value="28768256"/>
        <property name="steal_s" value="0"/>
        <property name="foreign_cpu_s" value="0"/>
        <property name="outside_cpu_s" value="0"/>
        <property name="probe_cpu_s" value="0.000328721"/>
        <property name="pod_start_s" value="0.22205802949999998"/>
        <property name="kubelet_cpu_s" value="0.001819619"/>
        <property name="kubelet_memory_bytes" value="32327680"/>
        <property name="runtime_cpu_s" value="0.0029086449999999996"/>
        <property name="runtime_memory_bytes" value="34914304"/>
        <property name="neighbour_work_per_s" value="3882.66"/>
        <property name="neighbour_cpu_ratio" value="0.956130172369"/>
      </properties>
      <system-out>8 of 8 trials valid.</system-out>
    </testcase>
    <testcase name="wide-deep/aggressor trials: static" classname="nodebench.trials">
      <properties>
        <property name="time_s" value="0.4362525325"/>
        <property name="samples_per_s" value="58681.834648200005"/>
        <property name="step_p50_ms" value="4.333295000835"/>
        <property name="step_p99_ms" value="4.845403998845"/>
        <property name="loss" value="0.0810226750863"/>
        <property name="wall_s" value="0.4684547165015"/>
        <property name="cpu_s" value="0.46607750000000003"/>
        <property name="runqueue_wait_s" value="0.0020707075"/>
        <property name="waiting_ratio" value="0.004440543725250001"/>
        <property name="throttled_s" value="0"/>
        <property name="throttled_periods_count" value="0"/>
        <property name="pod_throttled_s" value="0"/>
        <property name="voluntary_switches_count" value="2"/>
        <property name="involuntary_switches_count" value="29"/>
        <property name="migrations_count" value="0"/>
        <property name="peak_memory_bytes" value="8620032"/>
        <property name="steal_s" value="0"/>
        <property name="foreign_cpu_s" value="0"/>
        <property name="outside_cpu_s" value="0"/>
        <property name="probe_cpu_s" value="0.0003197635"/>
        <property name="pod_start_s" value="0.223780449502"/>
        <property name="kubelet_cpu_s" value="0.0009263520000000001"/>
        <property name="kubelet_memory_bytes" value="32239616"/>
        <property name="runtime_cpu_s" value="0.002602222"/>
        <property name="runtime_memory_bytes" value="34494464"/>
        <property name="neighbour_work_per_s" value="3875.34"/>
        <property name="neighbour_cpu_ratio" value="0.9539481997820001"/>
      </properties>
      <system-out>8 of 8 trials valid.</system-out>
    </testcase>
    <testcase name="npb-cg/aggressor time_s: static against none" classname="nodebench.comparison">
      <properties>
        <property name="change_percent" value="-2.156226956972997"/>
        <property name="interval_low_percent" value="-4.37308744756391"/>
        <property name="interval_high_percent" value="0.11559338098718125"/>
        <property name="baseline_median" value="0.4575729530005"/>
        <property name="candidate_median" value="0.449185947502"/>
        <property name="p_adjusted" value="0.109375"/>
        <property name="n" value="8"/>
      </properties>
      <system-out>Inconclusive: -2.2% (-4.4% to +0.1%). A regression of up to 0.1% could be hiding. That is within the threshold.</system-out>
    </testcase>
    <testcase name="wide-deep/aggressor time_s: static against none" classname="nodebench.comparison">
      <properties>
        <property name="change_percent" value="-6.548066643961404"/>
        <property name="interval_low_percent" value="-14.430505278399227"/>
        <property name="interval_high_percent" value="-2.5813770549344808"/>
        <property name="baseline_median" value="0.4627021380005"/>
        <property name="candidate_median" value="0.4362525325"/>
        <property name="p_adjusted" value="0.015625"/>
        <property name="n" value="8"/>
      </properties>
      <system-out>Better: -6.5% (-14.4% to -2.6%). The interval leaves no room for a regression.</system-out>
    </testcase>
    <system-out>wide-deep ran on synthetic data.
Placement differs: 2 shared CPUs under none, 1 exclusive CPU under static. npb-cg/aggressor wide-deep/aggressor
The CFS quota of container and pod differs: 1 CPU under none, unlimited under static. npb-cg/aggressor wide-deep/aggressor</system-out>
  </testsuite>
</testsuites>
