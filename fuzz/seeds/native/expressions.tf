a = 1 + 2 * -3 % 4 >= u.n && !u.b || s[1].t == "x" ? [1, null] : [] # remark
b = { for i, x in ["p", "q", u.t] : "${i}" => upper(x)... if i != 1 }
c = [{ k = [1.5e3] }][*].k[0] /* remark */
d = try(s.*.l.0, max([1, 2]...), core::abs(-1), can(u.a.b))
e = { "k" : "é\n\u00e9$${x}", (u.t) = true }
f = [{ n = "1" }, { m = {} }]
type = list(object({ n = optional(number, 2), m = optional(map(tuple([any]))) }))
