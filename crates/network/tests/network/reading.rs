use std::io::{BufReader, Read};

use stabcheck_network::{Family, MAX_BYTES, Network, Part, ReadOptions, Reading, Roles, Way, parse, read, read_all};

fn file(text: &str) -> Reading {
    read(text.as_bytes(), "net", Family::Digraphs).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

/// The edges by name, sorted by number.
fn shown(network: &Network) -> String {
    let edges = network.edges().into_iter().map(|(p, q)| format!("{}>{}", network.name(p), network.name(q)));
    edges.collect::<Vec<_>>().join(",")
}

const TRIANGLE: &str = "0>1,0>2,1>0,1>2,2>0,2>1";
const RING: &str = "0>1,1>2,2>0";
const SQUARE: &str = "0>1,0>3,1>0,1>2,2>1,2>3,3>0,3>2";
const SQUARE_FROM_1: &str = "1>2,1>4,2>1,2>3,3>2,3>4,4>1,4>3";
const NAMED_PATH: &str = "a>b,b>a,b>c,c>b";
const CHORDED: &str = "1>2,2>3,2>4,3>4,4>1";
const NAMED: &str = "a>b,b>c,c>a";

/// Files in every format, and their edges.
pub const SAMPLES: &[(&str, &str)] = &[
    ("Bw", TRIANGLE),
    (">>graph6<<Bw\n", TRIANGLE),
    (">>graph6<<\nBw\n\n", TRIANGLE),
    (">A geng -c 3\nBw\n>Z 1 graphs generated\n", TRIANGLE),
    (":An~~", "0>1,1>0"),
    (":An", "0>1,1>0"),
    (">>sparse6<<:BcN\n", TRIANGLE),
    ("&BP_", RING),
    ("&BKO\n", "0>2,1>0,2>1"),
    ("0>1,1>2,2>0", RING),
    ("0 -> 1 -> 2;\n0 <- 2 # back\n", RING),
    ("0-1, 1-2, 2-0,", TRIANGLE),
    ("0-1\n1 - 2\n2--0\n", TRIANGLE),
    ("a-b,b-c", "a>b,b>a,b>c,c>b"),
    ("0 1\n1\t2\n\n  2   0  \n", RING),
    ("0\t1\n1\t2\n2 0\n", RING),
    ("1,2\n2,3\n3,1\n", "1>2,2>3,3>1"),
    ("10 2\n2 10\n", "2>10,10>2"),
    ("0 1, 1 2, 2 0", RING),
    ("0,1;1,2;2,0", RING),
    ("[(0, 1), (1, 2),\n (2, 0)]", RING),
    ("[['a', 'b'], ['b', 'c'], ['c', 'a']]", NAMED),
    ("0 1 {'weight': 1, 'x': 2}\n1 2 {}\n2 0 {}\n", RING),
    ("# Undirected graph\n0 1\n1 2\n2 0\n", TRIANGLE),
    ("sep=;\nSource;Target;Weight\na;b;1,5\nb;c;2\n;;\nc;a;\n", NAMED),
    ("My net\n\n,to,from\n0,b,a\n1,c,b\n2,a,c\n", NAMED),
    ("Source,Target,Type\n0,1,Undirected\n1,2,Directed\n", "0>1,1>0,1>2"),
    ("left right\n0 1\n1 2\n2 0\n", RING),
    ("u v\nv w\nw u\n", "u>v,v>w,w>u"),
    ("r-1,r-2\nr-2,r-1\n", "r-1>r-2,r-2>r-1"),
    ("\"New York, NY\",Zürich\nZürich,\"New York, NY\"\n", "New York, NY>Zürich,Zürich>New York, NY"),
    ("digraph { subgraph s { a -> b } b -> a;\n}", "a>b,b>a"),
    ("graph { \"a:1\" -- \"a:2\" }", "a:1>a:2,a:2>a:1"),
    ("graph { a:n -- b:s }", "a>b,b>a"),
    ("/* x */ strict DiGraph \"g\" { rankdir=LR; node [label=<<b>x</b>>]\n a -> {b c} [w=-1.5] // y\n}", "a>b,a>c"),
    ("digraph{2->0->1->2}", RING),
    (
        "Creator \"x\"\ngraph\n[ directed 1 stats [ nodes 9 ]\nnode [ id 2 ] node [ id 1 ]\nedge [ source 1 target 2 ] ]",
        "1>2",
    ),
    (
        "graph [ node [ id 0 label \"A &amp; B\" ] node [ id 1 label \"&#233;\" ] edge [ source 0 target 1 ] ]",
        "A & B>é,é>A & B",
    ),
    ("graph [ node [ id 0 label \"x\" ] node [ id 1 label \"x\" ] edge [ source 0 target 1 ] ]", "0>1,1>0"),
    (
        "<?xml version='1.0'?>\n<!DOCTYPE graphml SYSTEM 'graphml.dtd'>\n<graphml><key id='k' for='node' attr.name='label'/>\n\
         <graph edgedefault='directed'><edge source='n0' target='n1'/>\n<node id='n0'><data key='k'>a</data></node>\n\
         <node id='n1'><data key='k'>b</data></node></graph></graphml>",
        "a>b",
    ),
    ("{\"nodes\": 3,\n\"edges\": [[0,1],[1,2],[2,0]]}", RING),
    ("{\"format\": 1, \"graph\": {\"outs\": [[1],[2],[0]], \"names\": [\"a\",\"b\",\"c\"]}}", NAMED),
    // Edge lists that have a header, further columns, or names of an unusual kind.
    ("a b 5\nb c 3\nc a 4\n", NAMED),
    ("0E+00,1\n1,2\n2,0\n", RING),
    ("0 1 2\n1 2 2\n2 3 1\n3 0 2\n0 2 3\n", "0>1,0>2,1>2,2>3,3>0"),
    ("0 1 5\n0 2 3\n0 3 7\n", "0>1,0>2,0>3"),
    ("a b 1,5\nb c 2,5\nc a 3\n", NAMED),
    ("0,1\na,b\nb,c\nc,a\n", NAMED),
    ("V1,V2\na,b\nb,c\nc,a\n", NAMED),
    (",0,1\n0,a,b\n1,b,c\n2,c,a\n", NAMED),
    ("from,to\na,b\nfrom,to\nb,c\nc,a\n", NAMED),
    ("a|b\nb|c\nc|a\n", NAMED),
    ("a,b,weight\n0,1,2\n1,2,3\n2,0,1\n", RING),
    ("Line,From Bus,To Bus\n1,2,3\n2,3,4\n3,4,1\n4,1,2\n5,2,4\n", CHORDED),
    ("\"from\" \"to\"\n\"1\" 2 3\n\"2\" 3 4\n\"3\" 4 1\n\"4\" 1 2\n\"5\" 2 4\n", CHORDED),
    ("from to\n1 a b\n2 b c\n3 c a\n", NAMED),
    ("start,end,from,to\n8,9,a,b\n9,10,b,c\n10,11,c,a\n", NAMED),
    ("source,target\n#1,b\nb,c\nc,#1\n", "#1>b,b>c,c>#1"),
    ("a,b\n#a,c\nb,c # the last but one\nc,a\n", NAMED),
    ("a,Room #1\nRoom #1,Room #2\n", "a>Room #1,Room #1>Room #2"),
    ("0 1 #first\n1 2\n#\n2 0\n", RING),
    ("source,target\n0,1.0\n1,0.0\n1,2.0\n2,1.0\n2,0.0\n0,2.0\n", TRIANGLE),
    ("0.00e+00 1.00e+00\n1.00e+00 2.00e+00\n2.00e+00 0.00e+00\n", RING),
    ("1.0 1.1\n1.1 1.10\n", "1.0>1.1,1.1>1.10"),
    ("a:1 b:1\nb:1 a:1\n", "a:1>b:1,b:1>a:1"),
    ("4 4\n1 2\n2 3\n3 4\n4 1\n", "1>2,2>3,3>4,4>1"),
    ("3\n0 1\n1 2\n2 0\n", RING),
    ("3\n2\n0 1\n1 2\n", "0>1,1>2"),
    ("3 2\n0 1 9\n0 2 9\n", "0>1,0>2"),
    ("(0, 0) (0, 1) {}\n(0, 1) (1, 1) {}\n", "(0, 0)>(0, 1),(0, 1)>(1, 1)"),
    ("(0, 0) (0, 1)\n(0,1) (1, 1)\n(1, 1) (0, 0)\n", "(0, 0)>(0, 1),(0, 1)>(1, 1),(1, 1)>(0, 0)"),
    ("[((0, 0), (0, 1)), ((0, 1), (1, 1))]", "(0, 0)>(0, 1),(0, 1)>(1, 1)"),
    ("[(0, 1, {}), (1, 2, {'w': [1]}), (2, 0, {})]", RING),
    ("(0, 1), (1, 2),\n# and back\n(2, 0)", RING),
    // Adjacency matrices.
    ("0 1 0\n0 0 1\n1 0 0\n", RING),
    ("0.0e+00 1.0e+00 0 1\n1.0e+00 0.0e+00 1 0\n0 1 0 1\n1 0 1 0\n", SQUARE),
    ("\"\",\"n1\",\"n2\",\"n3\",\"n4\"\n\"1\",0,1,0,1\n\"2\",1,0,1,0\n\"3\",0,1,0,1\n\"4\",1,0,1,0\n", SQUARE_FROM_1),
    ("a b c\na 0 1 0\nb 0 0 1\nc 1 0 0\n", NAMED),
    (",c,a,b\na,0,0,1\nb,1,0,0\nc,0,1,0\n", NAMED),
    ("My net\n;a;b;c\na;-;1;\nb;;-;1\nc;1;;-\n", NAMED),
    ("a,b,c\nFALSE,TRUE,FALSE\nFALSE,FALSE,TRUE\nTRUE,FALSE,FALSE\n", NAMED),
    ("0,1,2\n0,1,0\n0,0,1\n1,0,0\n", RING),
    ("a 0 1 0\nb 0 0 1\nc 1 0 0\n", NAMED),
    (",a,b\na,0,1\nb,0,0\n", "a>b"),
    ("4\n0 7 0 2.5\n7 0 3 0\n0 3 0 1\n2.5 0 1 0\n", SQUARE),
    ("010\n001\n100\n", RING),
    ("[[0. 1. 0.]\n [0. 0. 1.]\n [1. 0. 0.]]\n", RING),
    ("[0 1 0; 0 0 1; 1 0 0]", RING),
    // Adjacency lists.
    ("a b d\nb a c\nc b d\nd a c\n", "a>b,a>d,b>a,b>c,c>b,c>d,d>a,d>c"),
    ("0 1\n1 0 2\n2 1\n", "0>1,1>0,1>2,2>1"),
    (
        "0 1 2 3\n1 0 2 4\n2 0 1 5\n3 0 4 5\n4 1 3 5\n5 2 3 4\n",
        "0>1,0>2,0>3,1>0,1>2,1>4,2>0,2>1,2>5,3>0,3>4,3>5,4>1,4>3,4>5,5>2,5>3,5>4",
    ),
    ("#write.py\n# GMT\n# \n0 1 2\n1 2\n2\n", "0>1,0>2,1>2"),
    ("1: 2 4\n2: 1 3\n3: 2 4\n4: 1 3\n", SQUARE_FROM_1),
    ("Graph 1, order 3.\n  0 : 1 2;\n  1 : 0 2;\n  2 : 0 1;\n", TRIANGLE),
    ("a: [b]\nb: {'a', 'c'}\nc: [b]\n", NAMED_PATH),
    ("{'a': ['b'], 'b': ['a', 'c'],\n 'c': ['b']}", NAMED_PATH),
    ("0,1\n1\n", "0>1"),
    ("h:1>b", "h:1>b"),
    ("a:b\nb:a,c\nc:b\n", NAMED_PATH),
    ("a -> b\nb -> a, c\nc -> b\n", NAMED_PATH),
    ("New York: Bern\nBern: New York\n", "New York>Bern,Bern>New York"),
    ("node,neighbours\na,b\nb,\"a,c\"\nc,b\n", NAMED_PATH),
    ("0\t1,2\n1\t0,2\n2\t0,1\n", TRIANGLE),
    ("[[1, 3], [0, 2], [1, 3], [0, 2]]", SQUARE),
    ("4 4\n2 4\n1 3\n2 4\n1 3\n", SQUARE_FROM_1),
    // Other formats.
    ("1 gateway\n2 main switch\n3 store\n#\n1 2\n2 3 fibre\n", "gateway>main switch,main switch>store"),
    ("digraph { a -> b -> c -> a; subgraph s { a }; b -> subgraph s {} }", "a>b,b>a,b>c,c>a"),
    ("digraph { subgraph s { a } subgraph t { subgraph s { b } } c -> subgraph s {} }", "c>a"),
    (
        "graph [ node [ id 1 label \"Z&uuml;rich\" ] node [ id 2 label \"&#x41;\" ] edge [ source 1 target 2 ] ]",
        "Zürich>A,A>Zürich",
    ),
    (
        "// the lab\n{\"edges\": [[0,1], /* \" */ [1,2],[2,0]], # a ring\n\"names\": [\"//\", \"\\\"#\", \"c\"]}",
        "//>\"#,\"#>c,c>//",
    ),
    (
        r#"{"directed": false, "multigraph": false, "graph": {}, "nodes": [{"id": 0}, {"id": 1}], "edges": [{"source": 0, "target": 1}]}"#,
        "0>1,1>0",
    ),
    (
        r#"{"directed": true, "nodes": [{"id": [0, 1]}, {"id": "b"}], "links": [{"source": "b", "target": [0, 1]}]}"#,
        "b>(0, 1)",
    ),
    (r#"{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0}]}"#, "b>a"),
    (
        r#"{"directed": false, "graph": [], "nodes": [{"id": "a"}, {"id": "b"}], "adjacency": [[{"id": "b"}], [{"id": "a"}]]}"#,
        "a>b,b>a",
    ),
    (r#"{"a": ["b"], "b": ["a", "c"], "c": ["b"]}"#, NAMED_PATH),
    (r#"[{"source": "a", "target": "b"}]"#, "a>b"),
];

#[test]
fn every_format_reads_alike_in_every_encoding_and_line_end() {
    for (text, edges) in SAMPLES {
        let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect();
        let spellings: [Vec<u8>; 7] = [
            text.to_string().into(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            format!("\u{feff}{text}").into(),
            format!("\n{text}\r\n\r\n").into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ];
        for (spelling, bytes) in spellings.iter().enumerate() {
            let found = read(bytes, "net", Family::Digraphs).map(|reading| shown(&reading.network));
            assert_eq!(found.as_deref(), Ok(*edges), "spelling {spelling} of {text:?}");
        }
    }
}

#[test]
fn a_bad_file_gets_its_line_and_cause() {
    let cases = [
        ("B!", 1, "`!` is not a graph6 character"),
        ("B", 1, "must number 1, not 0"),
        ("Bww", 1, "must number 1, not 2"),
        ("Bx", 1, "past the end"),
        ("~", 1, "ends inside its number of nodes"),
        ("", 1, "there is no graph"),
        ("# nothing\n", 1, "there is no graph"),
        ("+BP_", 1, "old dialect"),
        ("&A_", 1, "self-loop"),
        (":B~?~", 1, "past its 3 nodes"),
        ("Bw\r\n\r\nBw\r\n", 3, "more than one graph"),
        (":~~~~~~~~", 1, "limit of 200000 nodes"),
        ("0>1\n1>\n", 2, "`1>` is not an edge"),
        ("0>1,2", 1, "`2` is not an edge"),
        ("0 1\n\n# c\n1 1\n", 4, "node 1 has a self-loop; remove"),
        ("0 1\n2\n", 2, "needs two nodes"),
        ("0 1 2\n1 2\n", 2, "one edge on each line"),
        ("0 1 1\n1 1 1\n1 0 0\n", 2, "node 1 has a self-loop"),
        ("0 1 1 0\n1 0 1 0\n1 0 0 1\n", 1, "3 rows of 4 fields"),
        ("0 1 1\n1 0\n1 0 0\n0 0 1\n", 2, "has 2 fields"),
        ("source,target,weight\na,b,2,5\nb,c,3,5\n", 2, "has 4 fields"),
        ("0 1 ?\n1 0 1\n1 0 0\n", 1, "no header says"),
        ("```csv\n0,1\n1,1\n```\n", 3, "self-loop"),
        ("2 -1 -1\n-1 2 -1\n-1 -1 2\n", 1, "no header says"),
        (",a,b,c\na,0,1,0\nb,inf,0,1\nc,1,0,0\n", 3, "`inf` is not an entry"),
        (",x,y,z\na,0,1,0\nb,0,0,1\nc,1,0,0\n", 1, "a column `x`, but no such row"),
        ("0: 1(5) 2(3)\n1: 0(5)\n2: 0(3)\n", 1, "without weights"),
        ("0: 1\n1: 0 2\n2 1\n", 3, "not an adjacency list"),
        ("0 1 2 3\n1 2 3 0\n", 1, "2 rows of 4 fields"),
        (",a,b\na,0,-1\nb,1,0\n", 2, "`-1` is not an entry"),
        ("5 5\n1 2\n2 3\n3 4\n4 1\n1 3\n", 1, "the edges reach only 4"),
        ("b c\nc #1\n#1 b\n", 2, "`#1` may start a name or a comment"),
        ("#1,b\nb,c\n", 1, "`#1` may start a name or a comment"),
        ("a>#1\n#1>a\n", 2, "`#1` is a node"),
        ("1 a\n2 b\n#\n1 2\n2 3\n", 5, "no node has that id"),
        ("[(0, 1), (1, 2)\n", 1, "do not match"),
        ("{\"nodes\": 2,\n\"edges\": [[0,1],]}", 2, "not well formed"),
        ("c a graph\np col 2 1\ne 1 2\n", 2, "DIMACS"),
        ("a,b\n\"b,c\nc,a\n", 2, "quotation mark"),
        ("*Vertices 2\n1 2\n", 1, "Pajek"),
        ("graph {\n a -> b }", 2, "a `graph` joins nodes with `--`"),
        ("digraph {\n a -> b\n", 2, "not the end of the file"),
        ("digraph {\n a-1 -> b }", 2, "needs quotation marks"),
        ("digraph {\n \"a -> b }", 2, "never closed"),
        ("graph [\nnode [ id 0 ]\nedge [ source 0 target 7 ] ]", 3, "no node has that id"),
        ("graph [\nnode [ id 0 ]\nnode [ id 0 ] ]", 3, "two nodes have the id"),
        ("graph [\nnode [ id 0 ]", 1, "never closed"),
        ("<graphml>\n<graph>\n</graphml>", 3, "not well formed"),
        ("<gexf/>", 1, "only `<graphml>`"),
        ("<!DOCTYPE g [\n<!ENTITY a 'b'>]><graphml/>", 2, "entity"),
    ];
    for (text, line, cause) in cases {
        let error = read(text.as_bytes(), "net", Family::Digraphs).expect_err(text).to_string();
        assert!(error.starts_with(&format!("net, line {line}: ")) && error.contains(cause), "{text:?}: {error}");
    }
}

/// Options from a value of `--graph-format`, or of `--columns` if it has a comma.
fn options(flag: &str) -> ReadOptions {
    ReadOptions { format: flag.parse().ok(), columns: flag.parse().ok(), ..ReadOptions::default() }
}

#[test]
fn a_file_with_two_readings_is_refused_until_a_flag_chooses() {
    /// Each value of a flag, with the edges that it gives.
    type Choices = &'static [(&'static str, &'static str)];
    let cases: &[(&str, &str, Choices)] = &[
        ("a link b\nb link c\nc link a\n", "Cytoscape's SIF", &[("sif", NAMED), ("1,3", NAMED)]),
        ("hub pp a\nhub pp b\n", "--columns 1,3", &[("sif", "hub>a,hub>b")]),
        ("1 2 3\n2 3 4\n3 4 1\n4 1 2\n5 2 4\n", "--columns 2,3", &[("2,3", CHORDED), ("edges", "1>2,2>3,3>4,4>1,5>2")]),
        ("No,P,Q\n1,2,3\n2,3,4\n3,4,1\n4,1,2\n5,2,4\n", "--columns 2,3", &[("p,Q", CHORDED), ("2,3", CHORDED)]),
        ("from to\n1 2 3\n2 3 4\n3 4 1\n4 1 2\n5 2 4\n", "one field more than the header", &[("2,3", CHORDED)]),
        ("0.5 a b\n1.5 b c\n0.5 c a\n", "--columns 2,3", &[("2,3", NAMED)]),
        ("0 1 3\n1 0 2\n2 1 3\n3 0 2\n", "--graph-format lists", &[("lists", SQUARE), ("edges", "0>1,1>0,2>1,3>0")]),
        ("0 1 5\n1 2 3\n2 0 4\n", "--graph-format edges", &[("edges", RING)]),
        ("3 3\n1 2 5\n2 3 5\n3 1 5\n", "--graph-format edges", &[("edges", "1>2,2>3,3>1")]),
        ("a b red\nb c blue\nc a red\n", "--columns 1,2", &[("1,2", NAMED)]),
        ("from to\n0 1 5\n1 2 7\n2 0 9\n", "--columns 1,2", &[("1,2", RING)]),
        ("0,1\n0,3\n3,0\n", "--graph-format matrix", &[("matrix", "0>1,1>0"), ("edges", "0>1,0>3,3>0")]),
        ("e 0 1\ne 1 2\ne 2 0\n", "--columns 2,3", &[("2,3", RING)]),
        ("Node 0 Node 1\nNode 1 Node 2\nNode 2 Node 0\n", "--columns", &[("2,4", RING)]),
        ("a,b,km\na,b,1\nb,c,1\nc,a,2\n", "an edge or a header", &[("a,b", NAMED)]),
        ("src_port,src_host,dst_port,dst_host\n1,a,2,b\n", "several columns", &[("src_host,dst_host", "a>b")]),
        ("3 2\n1 2\n1 3\n", "may be an edge, or count", &[("edges", "1>2,1>3,3>2")]),
        ("0 1 2\n1 3 4\n", "--graph-format lists", &[("lists", "0>1,0>2,1>3,1>4"), ("edges", "0>1,1>3")]),
        ("0 1 2 3\n", "--graph-format", &[("lists", "0>1,0>2,0>3"), ("edges", "0>1")]),
        ("0 1 5\n2 0 3\n1 2 0\n", "--graph-format", &[("matrix", TRIANGLE), ("edges", "0>1,1>2,2>0")]),
        ("1 4\n0 2\n1 3\n2 4\n3 0\n", "--graph-format lists", &[("edges", "0>2,1>3,1>4,2>4,3>0")]),
        ("0 1\n1 2\n2 3\n#\n2 0\n", "--graph-format tgf", &[("tgf", "3>1"), ("edges", "0>1,1>2,2>0,2>3")]),
        ("#N/A,1\n1,2\n", "a missing value", &[("edges", "#N/A>1,1>2")]),
        ("01 2\n2 1\n", "may be one node", &[("edges", "01>2,2>1")]),
    ];
    for (text, doubt, choices) in cases {
        let error = read(text.as_bytes(), "net", Family::Digraphs).expect_err(text);
        assert!(error.cause.contains(doubt), "{text:?}: {error}");
        for (flag, edges) in *choices {
            let found =
                options(flag).read(text.as_bytes(), "net", Family::Digraphs).map(|reading| shown(&reading.network));
            assert_eq!(found.as_deref(), Ok(*edges), "{text:?} with {flag}");
        }
    }
    let by_extension = read(b"a link b c\nb link c\n", "net.SIF", Family::Digraphs).unwrap();
    assert_eq!(shown(&by_extension.network), "a>b,a>c,b>c");
}

#[test]
fn a_flag_that_does_not_fit_the_file_is_refused() {
    for (flag, cause) in [
        ("1,3", "only columns 1 to 2"),
        ("x,y", "no row has the headings"),
        ("matrix", "is square"),
        ("dot", "DOT needs"),
    ] {
        let error = options(flag).read(b"0 1\n1 2\n2 3\n3 4\n", "net", Family::Graphs).unwrap_err();
        assert!(error.cause.contains(cause), "{flag}: {error}");
    }
    assert!(options("matrix").load("ring:3", Family::Rings).unwrap_err().cause.contains("is a shape"));
}

/// Each small graph, as the usual programs write it, is read as itself or refused. Two of the twelve layouts
/// number their edges and one is SIF, which always need a flag.
#[test]
fn no_small_graph_is_read_as_another() {
    let mut read_right = 0;
    let mut refused = 0;
    for (family, sizes) in [(Family::Graphs, 3..=5), (Family::Digraphs, 3..=4)] {
        for graph in sizes.flat_map(|nodes| family.graphs(nodes).unwrap()) {
            let nodes = || 0..graph.nodes();
            let edges = Vec::from_iter(graph.edges().into_iter().filter(|(p, q)| family.is_directed() || p < q));
            let words = |numbers: &mut dyn Iterator<Item = usize>| numbers.map(|x| format!("{x} ")).collect::<String>();
            let bits = |p: usize| words(&mut nodes().map(|q| usize::from(graph.outs[p].contains(&q))));
            let neighbors = |p: usize| words(&mut graph.outs[p].iter().copied());
            let later = |p: usize| words(&mut edges.iter().filter(|edge| edge.0 == p).map(|edge| edge.1));
            let by_node = |row: &dyn Fn(usize) -> String| nodes().map(|p| row(p) + "\n").collect::<String>();
            let by_edge = |row: &dyn Fn(usize, usize, usize) -> String| {
                edges.iter().enumerate().map(|(k, &(p, q))| row(k, p, q) + "\n").collect::<String>()
            };
            let texts = [
                by_node(&bits),
                format!("{}\n{}", words(&mut nodes()), by_node(&|p| format!("{p} {}", bits(p)))),
                by_node(&|p| format!("{p} {}", neighbors(p))),
                by_node(&|p| format!("{p}: {}", neighbors(p))),
                by_node(&|p| format!("{p} {}", later(p))),
                by_edge(&|_, p, q| format!("{p} {q}")),
                by_edge(&|_, p, q| format!("{p} {q} 1")),
                by_edge(&|k, p, q| format!("{p} {q} {}", 1 + k * k % 7)),
                by_edge(&|k, p, q| format!("{k} {p} {q}")),
                by_edge(&|k, p, q| format!("{} {p} {q}", k + 1)),
                by_edge(&|_, p, q| format!("{p} link {q}")),
                format!("{} {}\n{}", graph.nodes(), edges.len(), by_edge(&|_, p, q| format!("{p} {q}"))),
            ];
            for text in texts {
                let Ok(reading) = read(text.as_bytes(), "net", family) else {
                    refused += 1;
                    continue;
                };
                assert_eq!(shown(&reading.network), shown(&graph), "{text}");
                read_right += 1;
            }
        }
    }
    assert!(read_right > refused && refused > 0, "{read_right} were read, and {refused} refused");
}

#[test]
fn a_bad_argument_says_what_a_graph_is() {
    let cases = [
        ("rnig:4", "`rnig` is not a shape"),
        ("ring:x", "`x` is not a size"),
        ("ring:-3", "`-3` is not a size"),
        ("ring:1", "at least 2 nodes"),
        ("cycle:2", "at least 3 nodes"),
        ("grid:3", "grid:2x3"),
        ("grid:0x9", "at least 2 nodes"),
        ("ring:99999999999999999999999", "limit of 200000 nodes"),
        ("grid:1000x1000", "limit of 200000 nodes"),
        ("complete:100000", "limit of 1000000 edges"),
        ("no-such-graph", "no such file"),
        ("a-b.txt", "no such file"),
        ("ring", "a shape such as ring:5"),
        ("0", "in quotes"),
        ("", "is not a graph"),
        (r#"{"nodes": 2, "edges": [[0,2]]}"#, "only 2 nodes"),
        (r#"{"edges": [[0,1]], "outs": [[1],[0]]}"#, "but the edges give []"),
        (r#"{"edges": [[0,1]], "ids": [1,1]}"#, "two nodes have the identifier 1"),
        (r#"{"nodes": [{"id": 0}], "links": [{"source": 0, "target": 1}]}"#, "no node has that id"),
        (r#"{"nodes": [{"id": 0}], "links": [], "root": 0}"#, "`root` belongs to"),
        (r#"{"edges": [[0,1]], "rot": 1}"#, "unknown field `rot`"),
    ];
    for (argument, cause) in cases {
        let error = ReadOptions::default().load(argument, Family::Digraphs).expect_err(argument).to_string();
        assert!(error.contains(cause), "{argument:?}: {error}");
    }
}

#[test]
fn limits_hold_for_size_and_nesting() {
    let endless = BufReader::new(std::io::repeat(b'1'));
    assert!(read_all(endless, "net", Family::Graphs).err().unwrap().cause.contains("32 MiB"));
    let long_line = BufReader::new(b"Bw\n".chain(std::io::repeat(b'?').take(2 * MAX_BYTES as u64)));
    assert!(read_all(long_line, "net", Family::Graphs).unwrap().nth(1).unwrap().unwrap_err().cause.contains("32 MiB"));
    for (start, level) in [("graph ", "{"), ("graph [", " a ["), ("<graphml>", "<a b='/>'>")] {
        let error = parse(&format!("{start}{}", level.repeat(100_000)), Family::Graphs).unwrap_err();
        assert!(error.cause.contains("deeper than the limit"), "{error}");
    }
    let side = |letter| (0..1001).map(|i| format!("{letter}{i} ")).collect::<String>();
    let square = parse(&format!("graph {{ {{{}}} -- {{{}}} }}", side('a'), side('b')), Family::Graphs);
    assert!(square.unwrap_err().cause.contains("1000000 edges"));
}

#[test]
fn shapes_have_their_usual_edges_and_ports() {
    let outs = |shape| parse(shape, Family::Graphs).unwrap().network.outs;
    assert_eq!(outs("ring:3"), [[1], [2], [0]]);
    assert_eq!(outs("cycle:4"), [[1, 3], [0, 2], [1, 3], [2, 0]]);
    assert_eq!(outs("path:3"), [vec![1], vec![0, 2], vec![1]]);
    assert_eq!(outs("star:3"), [vec![1, 2], vec![0], vec![0]]);
    assert_eq!(outs("complete:3"), [[1, 2], [0, 2], [0, 1]]);
    assert_eq!(outs("grid:2x3"), [vec![1, 3], vec![0, 2, 4], vec![1, 5], vec![0, 4], vec![1, 3, 5], vec![2, 4]]);
    assert_eq!((outs("ring:10000").len(), outs("grid:100x100").len()), (10_000, 10_000));
}

#[test]
fn ports_follow_the_listed_order() {
    let directed = parse("0>2,1>0,0>1,2>0", Family::Digraphs).unwrap().network;
    assert_eq!((&directed.outs[0], &directed.ins[0]), (&vec![2, 1], &vec![1, 2]));
    assert_eq!(parse("0: 1 2\n1: 2 0\n2: 0 1", Family::Graphs).unwrap().network.ins, [[1, 2], [2, 0], [0, 1]]);
    let undirected = parse("0>2,1>0,0>1,2>0", Family::Graphs).unwrap().network;
    assert_eq!((&undirected.outs[0], &undirected.ins[0]), (&vec![2, 1], &vec![2, 1]));
}

#[test]
fn an_unstated_direction_follows_the_family() {
    let way =
        |text, family| parse(text, family).map(|reading| (reading.assumed, reading.network.edges().len())).unwrap();
    assert_eq!(way("0 1\n1 2", Family::Rings), (Some(Way::OneWay), 2));
    assert_eq!(way("0 1\n1 2", Family::Trees), (Some(Way::TwoWay), 4));
    assert_eq!(way("0 1 2\n1\n2", Family::Trees), (Some(Way::TwoWay), 4));
    assert_eq!(way("0 1 1\n0 0 0\n0 0 0", Family::Trees), (Some(Way::TwoWay), 4));
    assert_eq!(way("0 1 0\n0 0 1\n1 0 0", Family::Graphs), (None, 3));
    assert_eq!(way("# Directed graph\n0 1\n1 2", Family::Trees), (None, 2));
}

#[test]
fn doubtful_input_is_read_with_a_warning() {
    assert_eq!(file("0>1,0>1,1>0").warnings, ["the edge 0>1 is repeated, and is read once"]);
    assert_eq!(shown(&file("0>1,0>1,1>0").network), "0>1,1>0");
    for twin in ["ÉA", "e\u{301}a", "éa.", "éａ"] {
        assert!(file(&format!("éa>b,b>{twin}")).warnings[0].contains("different nodes"), "{twin}");
        let in_table = parse(&format!("éa,b\nb,{twin}\n"), Family::Digraphs).unwrap_err();
        assert!(in_table.cause.contains("may be one node"), "{twin}");
    }
    assert!(file("0>2,2>0").warnings[0].starts_with("no edge names 1"));
    assert!(file("3 3\n1 2\n2 3\n3 1\n").warnings[0].starts_with("line 1 counts the nodes"));
    assert!(file("a: b c\nb: a\n").warnings[0].starts_with("`c` has no list"));
    assert!(file("graph { a -- b [taillabel=1, headlabel=0] }").warnings[0].contains("ports follow the listed order"));
    assert!(file("graph { a [xlabel=\"id 0\"] a -- b }").warnings[0].contains("`xlabel` are ignored"));
    assert!(file("digraph { a -> b [dir=both] }").warnings[0].contains("`dir`"));
}

#[test]
fn a_legacy_encoding_is_decoded() {
    let latin = read(b"Z\xfcrich,Bern\n", "net", Family::Digraphs).unwrap();
    assert_eq!(shown(&latin.network), "Zürich>Bern");
}

#[test]
fn a_root_is_never_taken_silently() {
    let rooted = Roles { root: true, ..Roles::default() };
    let root = |body: &str, given| {
        let reading = file(&format!("digraph {{ {body}; a -> b -> c -> a }}"));
        reading.assign(rooted, given, None).map(|network| network.name(network.root.unwrap())).map_err(|e| e.cause)
    };
    assert_eq!(root("a [algo=\"p.ml\"] b [algo=\"root.ml\"]", None).unwrap(), "b");
    assert_eq!(root("node [algo=\"root/p.ml\"] a b c [algo=\"x/root.ml\"]", None).unwrap(), "c");
    assert_eq!(root("a; b [is_root=1]", None).unwrap(), "b");
    assert_eq!(root("node [algo=\"p.ml\"]", None).unwrap(), "a");
    assert!(root("node [algo=\"p.ml\"] a b [algo=\"q.ml\"]", None).unwrap_err().contains("--root"));
    assert!(root("a, b [algo=\"root.ml\"]", None).unwrap_err().contains("both a and b"));
    assert_eq!(root("a, b [algo=\"root.ml\"]", Some("c")).unwrap(), "c");
    assert!(root("a", Some("0")).unwrap_err().contains("the nodes are a, b, c"));
}

#[test]
fn a_source_tells_which_parts_it_fixes() {
    let cases: [(&str, &[Part]); 8] = [
        ("0-1,1-2", &[]),
        ("0: 1 2\n1: 2 0\n2: 0 1", &[]),
        ("graph { a [root=true]; a -- b }", &[Part::Root]),
        ("graph { reversed=false; a -- b [taillabel=0, headlabel=0] }", &[Part::Ports, Part::Direction]),
        ("graph { a -- b [taillabel=1, headlabel=0] }", &[]),
        (r#"{"edges": [[0,1],[1,0]], "ids": [1,0], "reversed": true}"#, &[Part::Identifiers, Part::Direction]),
        (r#"{"neighbors": [[1],[0]]}"#, &[Part::Ports]),
        (r#"{"format": 1, "graph": {"outs": [[1],[0]], "root": 1}}"#, &[Part::Root, Part::Ports, Part::Direction]),
    ];
    for (text, parts) in cases {
        assert_eq!(file(text).stated(), parts, "{text}");
    }
}

#[test]
fn identifiers_are_distinct_and_in_range() {
    let ids =
        |list, fakes| file(RING).assign(Roles { root: false, ids: true, fakes }, None, list).map(|n| n.ids.unwrap());
    assert_eq!(ids(None, 0).unwrap(), [0, 1, 2]);
    assert_eq!(ids(Some("3, 0,1"), 1).unwrap(), [3, 0, 1]);
    for bad in ["3,0,1", "0,0,1", "0,1", "a,b,c"] {
        assert!(ids(Some(bad), 0).is_err(), "{bad}");
    }
    assert!(file(RING).assign(Roles::default(), Some("0"), None).unwrap_err().cause.contains("with root"));
}

#[test]
fn a_network_outside_its_family_is_told_why() {
    let cases = [
        (":Bf", Family::Graphs, "not connected: there is no path from node 0 to node 2"),
        ("a>b,b>c,c>b", Family::Digraphs, "not strongly connected: there is no path from node b to node a"),
        ("ring:3", Family::Graphs, "the edge 0>1 goes one way only"),
        ("cycle:3", Family::Rings, "node 0 has 2 successors"),
        ("path:3", Family::Cycles, "node 0 has 1 neighbour,"),
        ("star:4", Family::Chains, "node 0 has 3 neighbours"),
        ("cycle:4", Family::Paths, "it has a cycle"),
        ("grid:2x2", Family::Trees, "it has a cycle"),
        ("@", Family::Graphs, "at least 2 nodes"),
    ];
    for (text, family, reason) in cases {
        let found = family.contains(&parse(text, family).unwrap().network).unwrap_err().to_string();
        assert!(found.contains(reason), "{text}: {found}");
    }
}

#[test]
fn what_is_written_reads_back() {
    let large = ["grid:7x9", "star:28", "star:60"].map(|shape| parse(shape, Family::Graphs).unwrap().network);
    for graph in Family::Graphs.graphs(5).unwrap().chain(large) {
        assert_eq!(file(&graph.to_graph6()).network.edges(), graph.edges());
    }
    for graph in Family::Digraphs.graphs(4).unwrap() {
        assert_eq!(file(&graph.to_digraph6()).network.edges(), graph.edges());
    }
    let network =
        file("b>a,a>c,c>a,a>b").assign(Roles { root: true, ids: true, fakes: 0 }, Some("c"), Some("2,0,1")).unwrap();
    let json = serde_json::to_string(&network).unwrap();
    assert_eq!((file(&json).network, serde_json::from_str(&json).unwrap()), (network.clone(), network));
}

#[test]
fn a_stream_is_read_only_as_far_as_it_is_asked_for() {
    let endless = BufReader::new(b"Bw\n&BP_\n".chain(std::io::repeat(b'\n')));
    let lines: Vec<_> = read_all(endless, "-", Family::Digraphs).unwrap().take(2).map(|r| r.unwrap().line).collect();
    assert_eq!(lines, [Some(1), Some(2)]);
}
