"""Known data sets, and files that call the same column otherwise. The rows here are made up."""

import random

import pandas as pd
import pytest

from conftest import refusal, run, run_json


def table(header, *rows, separator=","):
    """The rows in turn. Each * is a random number, and each @ a random address."""
    draw = random.Random(1)
    fill = {"*": lambda: str(draw.randrange(900)), "@": lambda: f"192.0.2.{draw.randrange(200)}"}
    lines = [separator.join(fill[cell]() if cell in fill else cell for cell in row.split(","))
             for row in (rows * 60)[:60]]
    return "\n".join([header] * bool(header) + lines) + "\n"


WHEN = "2021-03-14 10:00:00"
KYOTO = "*,other,*,*,*,0,0,0,*,*,0,0,0,S0,{},0,0,{},@,*,@,*,00:00:01,{}"


@pytest.mark.parametrize("text, layout, classes, features", [
    (table("ts,src_ip,proto,conn_state,missed_bytes,src_ip_bytes,dst_ip_bytes,http_uri,label,type",
           "1556228553,@,tcp,S0,*,*,*,-,0,normal", "1556228559,@,tcp,S0,*,*,*,/a,1,xss"),
     "ToN_IoT network", ["normal", "xss"],
     ["proto", "conn_state", "missed_bytes", "src_ip_bytes", "dst_ip_bytes"]),
    (table("date,time,fridge_temperature,label,type", "25-Apr-19, 14:42:33 ,*,0,normal",
           "25-Apr-19, 14:42:34 ,*,1,ddos"),
     "ToN_IoT telemetry", ["normal", "ddos"], ["fridge_temperature"]),
    (table("frame.time,ip.src_host,arp.opcode,http.request.method,tcp.flags,tcp.payload,"
           "tcp.dstport,Attack_label,Attack_type", "6.0,0,*,0.0,0x00000010,0,80,0,Normal",
           f"{WHEN},@,*,0,*,0a1b,ab01,1,MITM", "0.0,0,*,GET,*,0,80,1,MITM"),
     "Edge-IIoTset", ["Normal", "MITM"], ["arp.opcode", "http.request.method", "tcp.flags"]),
    (table("Header_Length,Protocol Type,Rate,IAT,label", "*,6.11,*,*,BenignTraffic",
           "*,6.11,*,*,Backdoor_Malware"),
     "CICIoT2023", ["BenignTraffic", "Backdoor_Malware"],
     ["Header_Length", "Protocol Type", "Rate", "IAT"]),
    (table("StartTime,Seq,Proto,SrcAddr,Sport,Dport,TotBytes,Traffic,Target",
           f"{WHEN},*,6,@,*,0x0303,*,normal,0", f"{WHEN},*,6,@,*,*,*,DoS,1"),
     "Argus", ["normal", "DoS"], ["Proto", "Dport", "TotBytes"]),
    (table("pkSeqID,proto,saddr,daddr,dport,seq,stddev,attack,category,subcategory",
           "*,tcp,@,@,*,*,*,0,Normal,Normal", "*,tcp,@,@,0x0303,*,*,1,DoS,TCP"),
     "Argus (Bot-IoT)", ["Normal", "DoS"], ["proto", "dport", "stddev"]),
    (table("Date first seen,Src IP Addr,Src Pt,Dst Pt,Packets,Bytes,Flags,class,attackType,"
           "attackID",
           f"{WHEN},EXT_SERVER,*,*,*,  2.1 M,.AP.SF,normal,---,---",
           f"{WHEN},10038_27,*,*,*,*,.AP.SF,suspicious,---,---",
           f"{WHEN},@,*,*,*,*,.AP.SF,attacker,dos,1"),
     "CIDDS", ["normal", "dos", "suspicious"], ["Dst Pt", "Packets", "Bytes", "Flags"]),
    (table("ts,te,td,sa,sp,dp,pr,ipkt,ibyt,mpls1,exid,label",
           f"{WHEN},{WHEN},*,@,*,*,6,*,*,0-0-0,1,BENIGN",
           f"{WHEN},{WHEN},*,@,*,*,6,*,*,0-0-0,2,Attack"),
     "nfdump", ["BENIGN", "Attack"], ["td", "dp", "pr", "ipkt", "ibyt"])])
def test_a_known_layout(text, layout, classes, features):
    data = run_json("inspect", "-", stdin=text)["data"]
    assert (data["layout"], data["classes"], data["features"]) == (layout, classes, features)
    assert data["normal_classes"] == 1


def test_kyoto_has_its_label_in_the_middle():
    text = table("", KYOTO.format(0, 1, "udp"), KYOTO.format("6-128-2(1)", -1, "tcp"),
                 KYOTO.format(0, -1, "udp"), separator="\t")
    data = run_json("inspect", "-", stdin=text)["data"]
    assert (data["classes"], data["class_counts"]) == (["1", "-1"], [20, 40])
    assert data["normal_classes"] == 1
    assert "ids_detection" in data["left_out"]


def test_real_ton_iot_and_edge_iiotset(data, tmp_path):
    modbus = run_json("inspect", data / "ton-iot/Train_Test_IoT_Modbus.csv.gz")["data"]
    assert (modbus["label"], modbus["classes"][0], len(modbus["classes"])) == ("type", "normal", 6)
    attack = data / "edge-iiotset/MITM_attack.csv.gz"
    assert "has a single class, 'MITM'" in refusal("inspect", attack)
    normal = pd.read_csv(attack, dtype=str).assign(Attack_label=0, Attack_type="Normal")
    both = run_json("inspect", attack, "-", stdin=normal.to_csv(index=False))["data"]
    assert (both["classes"], both["class_counts"]) == (["Normal", "MITM"], [1229, 1229])


@pytest.fixture(name="releases")
def cic_releases(tmp_path):
    """The same rows, but for Protocol, which only the later release has."""
    shared = "Flow Duration,Flow IAT Mean,Fwd IAT Mean,Bwd IAT Mean"
    old, new = tmp_path / "2017.csv", tmp_path / "2018.csv"
    old.write_text(table(f" Destination Port, Total Fwd Packets,{shared}, Label",
                         "*,*,*,*,*,*,BENIGN", "*,*,*,*,*,*,DoS"))
    new.write_text(table(f"Dst Port,Tot Fwd Pkts,{shared},Protocol,Label",
                         "*,*,*,*,*,*,6,Benign", "*,*,*,*,*,*,6,DoS"))
    return old, new


def accuracy(training, test, *options):
    return run_json("evaluate", training, "--test", test, "--classifier", "knn",
                    *options)["evaluation"]["knn"]["accuracy"]


def test_the_releases_of_cicflowmeter_match(releases, tmp_path):
    old, new = releases
    assert accuracy(old, new) == 1
    message = refusal("evaluate", new, "--test", old)
    assert "it lacks 'Protocol';" in message and "--shared-columns" in message
    assert accuracy(new, old, "--shared-columns") == 1
    for files in (releases, releases[::-1]):
        data = run_json("inspect", *files, "--shared-columns", ranks=2)["data"]
        assert (data["rows"], len(data["features"])) == (120, 6)
    assert data["left_out_reasons"] == [f"not in {old}"]
    run("predict", new, "--on", old, "--shared-columns", "--classifier", "knn", "--export",
        tmp_path / "scored.csv")
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert list(scored["predicted"].str.lower()) == list(scored[" Label"].str.lower())
    assert scored.columns[0] == " Destination Port"


def test_real_releases_of_cicflowmeter_match(data):
    results = run_json("evaluate", data / "cic-ids2018/sample.csv", "--shared-columns",
                       "--trees", 5, "--test", data / "cic-ids2017/web-attacks-sample.csv",
                       data / "cic-ids2017/by-class/Heartbleed_11.csv.gz")["data"]
    assert [name for name, reason in zip(results["left_out"], results["left_out_reasons"])
            if reason.startswith("not in")] == ["protocol"]


def test_renaming_holds_in_every_file_and_in_an_archive(tmp_path):
    ours, theirs = tmp_path / "ours.csv", tmp_path / "theirs.csv"
    ours.write_text(table("dur,octets,label", "*,*,normal", "*,1000,dos"))
    theirs.write_text(table("dur,Byte Count,truth", "*,*,normal", "*,1000,dos"))
    assert "--rename" in refusal("evaluate", ours, "--test", theirs)
    renaming = ("--rename", "byte_count=octets,truth=label")
    assert accuracy(ours, theirs, *renaming) == accuracy(theirs, ours, *renaming) == 1
    run("reduce", theirs, *renaming, "-o", tmp_path / "hdr.h5")
    ours_applied, theirs_applied = (run("apply", tmp_path / "hdr.h5", path, "--export", "-").stdout
                                    for path in (ours, theirs))
    assert ours_applied == theirs_applied and "octets" in ours_applied
    assert "must be OLD=NEW" in refusal("inspect", ours, "--rename", "dur", status=2)
    assert "two columns called 'dur'" in refusal("inspect", ours, "--rename", "octets=dur")
