/** What a country's addresses end with. A part that has no entry here is not asked for. */
export interface Country {
  /** The name of each state or province, by its postal abbreviation. */
  regions?: ReadonlyMap<string, string>;
  /** The forms of its postal codes, as in a code's `pattern`, with the mark that is written inside them. */
  postalCodes?: string[];
}

const regions = (list: string): Map<string, string> =>
  new Map(list.split(/,\s*/).map((entry) => [entry.slice(0, entry.indexOf(' ')), entry.slice(entry.indexOf(' ') + 1)]));

const COUNTRIES: Record<string, Country> = {
  US: {
    regions: regions(`AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado, CT Connecticut,
      DE Delaware, DC District of Columbia, FL Florida, GA Georgia, HI Hawaii, ID Idaho, IL Illinois, IN Indiana, IA Iowa,
      KS Kansas, KY Kentucky, LA Louisiana, ME Maine, MD Maryland, MA Massachusetts, MI Michigan, MN Minnesota,
      MS Mississippi, MO Missouri, MT Montana, NE Nebraska, NV Nevada, NH New Hampshire, NJ New Jersey, NM New Mexico,
      NY New York, NC North Carolina, ND North Dakota, OH Ohio, OK Oklahoma, OR Oregon, PA Pennsylvania, RI Rhode Island,
      SC South Carolina, SD South Dakota, TN Tennessee, TX Texas, UT Utah, VT Vermont, VA Virginia, WA Washington,
      WV West Virginia, WI Wisconsin, WY Wyoming, PR Puerto Rico, GU Guam, VI Virgin Islands, AS American Samoa,
      MP Northern Mariana Islands`),
    postalCodes: ['99999', '99999-9999'],
  },
  CA: {
    regions: regions(`AB Alberta, BC British Columbia, MB Manitoba, NB New Brunswick, NL Newfoundland, NS Nova Scotia,
      NT Northwest Territories, NU Nunavut, ON Ontario, PE Prince Edward Island, QC Quebec, SK Saskatchewan, YT Yukon`),
    postalCodes: ['A9A 9A9'],
  },
  AU: {
    regions: regions(`ACT Australian Capital Territory, NSW New South Wales, NT Northern Territory, QLD Queensland,
      SA South Australia, TAS Tasmania, VIC Victoria, WA Western Australia`),
    postalCodes: ['9999'],
  },
  GB: { postalCodes: ['A9 9AA', 'A99 9AA', 'AA9 9AA', 'AA99 9AA', 'A9A 9AA', 'AA9A 9AA'] },
  IE: { postalCodes: ['A9X XXXX'] },
  IN: { postalCodes: ['999999'] },
  SG: { postalCodes: ['999999'] },
  NZ: { postalCodes: ['9999'] },
  PH: { postalCodes: ['9999'] },
  ZA: { postalCodes: ['9999'] },
};

/** The region of a language tag: `GB` for `en-GB`. */
export const regionOf = (language: string): string => language.split('-')[1]?.toUpperCase() ?? 'US';

export const countryOf = (language: string): Country => COUNTRIES[regionOf(language)] ?? {};

export const putsMonthFirst = (language: string): boolean => ['US', 'CA'].includes(regionOf(language));

const REGION_CURRENCIES: Record<string, string> = {
  CA: 'CAD',
  GB: 'GBP',
  IE: 'EUR',
  MT: 'EUR',
  AU: 'AUD',
  NZ: 'NZD',
  IN: 'INR',
  ZA: 'ZAR',
  SG: 'SGD',
  HK: 'HKD',
  PH: 'PHP',
  NG: 'NGN',
  MX: 'MXN',
  US: 'USD',
};

/** The ISO 4217 code of the money that is used in the language's region. */
export const currencyOf = (language: string): string => REGION_CURRENCIES[regionOf(language)] ?? 'USD';

/** The pack for a language tag, or else the English one. */
export const packFor = <Pack>(packs: { en: Pack } & Record<string, Pack>, language: string): Pack =>
  packs[language.replace(/-.*/, '').toLowerCase()] ?? packs.en;
