a = format("%-5s %03.1f %v", "x", 2, regexall("(?P<n>[a-z]+)", "ab cd"))
b = yamldecode(yamlencode(merge({ k = toset([1, "a"]) }, jsondecode("{\"l\": [null]}"))))
c = cidrsubnet("10.0.0.0/8", 4, length(flatten(setproduct(range(3), csvdecode("a\n1")))))
d = formatdate("DD MMM YYYY", timeadd("2020-01-01T00:00:00Z", "1h"))
